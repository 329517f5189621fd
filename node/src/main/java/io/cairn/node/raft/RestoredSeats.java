package io.cairn.node.raft;

import io.cairn.node.link.Peers;
import io.cairn.protocol.PrivateFiles;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Roster;
import io.cairn.protocol.wire.Seat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Where a restore makes a node's new Raft files, and how they take the place of the old. */
public final class RestoredSeats {
    private final Path node;
    private final Path staging;

    public RestoredSeats(Path nodeDirectory) {
        this.node = nodeDirectory;
        this.staging = nodeDirectory.resolve("restoring");
    }

    /** An empty directory for a group's host. */
    public Path prepare(int group) throws IOException {
        SeatDirectory seat = new SeatDirectory(staging, group);
        seat.delete();
        PrivateFiles.createDirectories(seat.path());
        return seat.path();
    }

    /** Marks a group's files as whole, and as newer than any that were in use before the epoch. */
    public void seal(int group, long epoch) throws IOException {
        new SeatDirectory(staging, group).advance(epoch);
    }

    /**
     * Keeps the old files, which may be newer than the backup, in a directory of their own. The node must be stopped, and
     * have the roster on disk, so that it would refuse the old files if it crashed here.
     */
    public void adopt(Roster roster, String name) throws IOException {
        for (Node holder : roster.getNodesList()) {
            for (Seat seat : holder.getSeatsList()) {
                SeatDirectory inUse = new SeatDirectory(node, seat.getGroup());
                inUse.setAside(roster.getEpoch());
                if (holder.getName().equals(name)) {
                    SeatDirectory staged = new SeatDirectory(staging, seat.getGroup());
                    PrivateFiles.move(staged.path(), inUse.path());
                    staged.delete();
                }
            }
        }
        if (Peers.find(roster, name).filter(self -> self.getSeatsCount() > 0).isPresent()) {
            Files.delete(staging);
        }
    }
}
