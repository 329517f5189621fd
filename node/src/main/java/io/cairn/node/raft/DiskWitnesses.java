package io.cairn.node.raft;

import com.google.protobuf.UInt64Value;
import io.cairn.node.link.StateFile;
import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.NodeReport;
import io.cairn.protocol.wire.SeatReport;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/**
 * Copies of the seats' stamps on the storage disks. They give away metadata that is older than the data, when the
 * directories of all nodes were put back together and no other witness is left. A disk may fail or hang, so none is
 * relied on, or waited for long.
 */
public final class DiskWitnesses implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(DiskWitnesses.class.getName());
    private static final long PATIENCE_MILLIS = 1000;
    private static final Executor THREADS =
            task -> Thread.ofPlatform().name("witness").daemon().start(task);

    private record Write(long stamp, CompletableFuture<Void> done) {}

    private final Map<Path, Write> lastWrites = new ConcurrentHashMap<>();
    private final String node;
    private final List<Path> disks;

    public DiskWitnesses(String node, List<Path> disks) {
        this.node = node;
        this.disks = disks;
    }

    /** The highest stamp of the seat that any disk holds. */
    long stampOf(int group) {
        List<CompletableFuture<Long>> reads = disks.stream()
                .map(disk -> CompletableFuture.supplyAsync(() -> read(fileOf(disk, group)), THREADS)
                        .completeOnTimeout(0L, PATIENCE_MILLIS, TimeUnit.MILLISECONDS))
                .toList();
        return reads.stream().mapToLong(CompletableFuture::join).max().orElse(0);
    }

    /** Brings the report's working disks up to its stamps, in the background. */
    public void record(NodeReport report) {
        for (DiskReport disk : report.getDisksList()) {
            for (SeatReport seat : report.getSeatsList()) {
                if (disk.getUp() && seat.getStamp() > 0) {
                    record(fileOf(Path.of(disk.getPath()), seat.getGroup()), seat.getStamp());
                }
            }
        }
    }

    private void record(StateFile<UInt64Value> file, long stamp) {
        Write last = lastWrites.get(file.path());
        if (last == null || (last.stamp() != stamp && last.done().isDone())) {
            Runnable write = () -> write(file, stamp, last == null);
            lastWrites.put(file.path(), new Write(stamp, CompletableFuture.runAsync(write, THREADS)));
        }
    }

    private static void write(StateFile<UInt64Value> file, long stamp, boolean first) {
        try {
            // A disk that was wiped meanwhile must stay empty, or it could not be formatted at the next start.
            if (first || Files.exists(file.path())) {
                file.write(UInt64Value.of(stamp));
            }
        } catch (IOException e) {
            LOG.log(Level.WARNING, () -> "Cannot write " + file.path() + ": " + e);
        }
    }

    private static long read(StateFile<UInt64Value> file) {
        try {
            return file.read().map(UInt64Value::getValue).orElse(0L);
        } catch (IOException e) {
            LOG.log(Level.WARNING, () -> "Cannot read " + file.path() + ": " + e);
            return 0;
        }
    }

    /** Gives the writes that are under way a moment to end. */
    @Override
    public void close() {
        CompletableFuture.allOf(lastWrites.values().stream().map(Write::done).toArray(CompletableFuture[]::new))
                .completeOnTimeout(null, PATIENCE_MILLIS, TimeUnit.MILLISECONDS)
                .join();
    }

    private StateFile<UInt64Value> fileOf(Path disk, int group) {
        return new StateFile<>(
                disk.resolve(node + "-" + SeatDirectory.nameOf(group) + ".witness"), UInt64Value.parser());
    }
}
