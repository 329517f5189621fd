package io.cairn.node.link;

import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.NodeReport;
import io.cairn.protocol.wire.SeatReport;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.function.Supplier;

/** Gathers what this node has to say of itself. */
public final class OwnReport {
    private final CpuLoad cpu = new CpuLoad();
    private final Node self;
    private final Peers peers;
    private final Supplier<List<DiskReport>> disks;
    private final Supplier<List<SeatReport>> seats;
    private final IntSupplier damagedFiles;

    public OwnReport(
            Node self,
            Peers peers,
            Supplier<List<DiskReport>> disks,
            Supplier<List<SeatReport>> seats,
            IntSupplier damagedFiles) {
        this.self = self;
        this.peers = peers;
        this.disks = disks;
        this.seats = seats;
        this.damagedFiles = damagedFiles;
    }

    /** Call it on the node's loop. */
    NodeReport get() {
        return NodeReport.newBuilder()
                .setNode(self)
                .setReplaces(Peers.find(peers.roster(), self.getName())
                        .map(Node::getIncarnation)
                        .orElse(0L))
                .setPid(ProcessHandle.current().pid())
                .setLoad(cpu.get())
                .addAllDisks(disks.get())
                .addAllSeats(seats.get())
                .setDamagedFiles(damagedFiles.getAsInt())
                .build();
    }
}
