package io.cairn.node.raft;

import com.google.protobuf.UInt64Value;
import io.cairn.consensus.ratis.RatisHost;
import io.cairn.manager.member.Seats;
import io.cairn.node.link.StateFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/**
 * The files of one seat. They carry a stamp, a counter that rises while they are in use. The node witnesses it in a file
 * outside them and the cluster in its map, so that files that were wiped, or put back from an older copy, are known.
 */
final class SeatDirectory {
    private final Path path;
    private final StateFile<UInt64Value> stamp;
    private final StateFile<UInt64Value> witness;

    SeatDirectory(Path nodeDirectory, int group) {
        String name = nameOf(group);
        this.path = nodeDirectory.resolve(name);
        // Beside the vote and the log, so that no folder can be lost or put back with them and without it.
        this.stamp = new StateFile<>(RatisHost.logDirectory(path, group).resolve("stamp"), UInt64Value.parser());
        this.witness = new StateFile<>(nodeDirectory.resolve(name + ".witness"), UInt64Value.parser());
    }

    static String nameOf(int group) {
        return group == Seats.MANAGER ? "manager" : "shard" + group;
    }

    Path path() {
        return path;
    }

    /** 0 if there are no files. */
    long stamp() throws IOException {
        return stamp.read().map(UInt64Value::getValue).orElse(0L);
    }

    long witnessed() throws IOException {
        return witness.read().map(UInt64Value::getValue).orElse(0L);
    }

    /** Raises the stamp past the epoch, so that it outranks every older copy even if the witness was lost. */
    long advance(long epoch) throws IOException {
        UInt64Value next = UInt64Value.of(Math.max(epoch, stamp()) + 1);
        stamp.write(next);
        witness.write(next);
        return next.getValue();
    }

    void delete() throws IOException {
        if (Files.exists(stamp.path())) {
            // The stamp goes first, so that what a crash leaves behind is never taken for whole.
            stamp.write(UInt64Value.of(0));
        }
        if (Files.exists(path)) {
            try (Stream<Path> tree = Files.walk(path)) {
                for (Path file : tree.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
        Files.deleteIfExists(witness.path());
    }
}
