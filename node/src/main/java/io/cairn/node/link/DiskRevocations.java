package io.cairn.node.link;

import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.Range;
import io.cairn.protocol.wire.Roster;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

/** A copy of the revocations on each storage disk, so that a restore finds them after the nodes' directories are lost. */
public final class DiskRevocations {
    private static final System.Logger LOG = System.getLogger(DiskRevocations.class.getName());
    private static final Executor THREADS =
            task -> Thread.ofPlatform().name("revocations").daemon().start(task);

    private record Write(List<Range> revoked, CompletableFuture<Void> done) {}

    private final Map<String, Write> lastWrites = new HashMap<>();

    /** Ranges that may overlap. */
    public static List<Range> on(Path disk) throws IOException {
        return fileOn(disk).read().map(Roster::getRevokedList).orElse(List.of());
    }

    /** Brings the working disks up to date in the background, and returns whether they are. For one thread. */
    boolean keep(List<Range> revoked, List<DiskReport> disks) {
        return revoked.isEmpty()
                || disks.stream()
                        .filter(disk -> disk.getUp() && !keep(revoked, disk.getPath()))
                        .toList()
                        .isEmpty();
    }

    private boolean keep(List<Range> revoked, String disk) {
        Write last = lastWrites.get(disk);
        if (last != null && (last.revoked().equals(revoked) || !last.done().isDone())) {
            return last.done().isDone();
        }
        lastWrites.put(
                disk, new Write(revoked, CompletableFuture.runAsync(() -> add(revoked, Path.of(disk)), THREADS)));
        return false;
    }

    /** It only ever adds, since this node's directory may be an old copy. */
    private static void add(List<Range> revoked, Path disk) {
        try (Stream<Path> entries = Files.list(disk)) {
            List<Range> before = on(disk);
            Set<Range> all = new LinkedHashSet<>(before);
            // A disk that was wiped meanwhile must stay empty, or it could not be formatted at the next start.
            if (all.addAll(revoked) && entries.findAny().isPresent()) {
                fileOn(disk).write(Roster.newBuilder().addAllRevoked(all).build());
            }
        } catch (IOException e) {
            LOG.log(Level.WARNING, () -> "Cannot note the revoked credentials on " + disk + ": " + e);
        }
    }

    private static StateFile<Roster> fileOn(Path disk) {
        return new StateFile<>(disk.resolve("revoked"), Roster.parser());
    }
}
