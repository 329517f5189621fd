package io.cairn.node.raft;

import com.google.protobuf.UInt64Value;
import io.cairn.consensus.ratis.RatisHost;
import io.cairn.manager.member.Seats;
import io.cairn.node.link.StateFile;
import io.cairn.protocol.PrivateFiles;
import io.cairn.protocol.map.Restores;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The files of one seat. They carry a stamp, a counter that rises while they are in use. The node witnesses it in a file
 * outside them and the cluster in its map, so that files that were wiped, or put back from an older copy, are known.
 */
final class SeatDirectory {
    private static final Pattern SHARD_NAME = Pattern.compile("shard([1-9][0-9]{0,4})");

    private final Path path;
    private final StateFile<UInt64Value> stamp;
    private final StateFile<UInt64Value> witness;
    private final StateFile<UInt64Value> lineage;

    SeatDirectory(Path nodeDirectory, int group) {
        String name = nameOf(group);
        this.path = nodeDirectory.resolve(name);
        // Beside the vote and the log, so that no folder can be lost or put back with them and without it.
        this.stamp = new StateFile<>(RatisHost.logDirectory(path, group).resolve("stamp"), UInt64Value.parser());
        this.lineage = new StateFile<>(stamp.path().resolveSibling("lineage"), UInt64Value.parser());
        this.witness = new StateFile<>(nodeDirectory.resolve(name + ".witness"), UInt64Value.parser());
    }

    static String nameOf(int group) {
        return group == Seats.MANAGER ? "manager" : "shard" + group;
    }

    /** The shards of which a node has files. */
    static List<Integer> shardsIn(Path nodeDirectory) throws IOException {
        try (Stream<Path> entries = Files.list(nodeDirectory)) {
            return entries.map(entry -> SHARD_NAME.matcher(entry.getFileName().toString()))
                    .filter(Matcher::matches)
                    .map(name -> Integer.valueOf(name.group(1)))
                    .toList();
        }
    }

    Path path() {
        return path;
    }

    /** 0 if there are no files. */
    long stamp() throws IOException {
        return stamp.read().map(UInt64Value::getValue).orElse(0L);
    }

    /** As in the seat that the files were made for. */
    long lineage() throws IOException {
        return lineage.read().map(UInt64Value::getValue).orElse(0L);
    }

    /** Call it before the first stamp. */
    void recordLineage(long epoch) throws IOException {
        if (epoch != lineage()) {
            lineage.write(UInt64Value.of(epoch));
        }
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

    /** Moves the files, if there are any, to a directory that is named after the last restore before an epoch. */
    void setAside(long epoch) throws IOException {
        if (Files.exists(path)) {
            Path aside = path.resolveSibling("before-restore-" + Long.toHexString(Restores.rangeOf(epoch)));
            PrivateFiles.createDirectories(aside);
            PrivateFiles.move(path, aside.resolve(path.getFileName()));
        }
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
