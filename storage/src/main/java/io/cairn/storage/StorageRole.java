package io.cairn.storage;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.token.Tokens;
import io.cairn.protocol.transport.Server;
import io.cairn.protocol.watch.Events;
import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.ReplicaState;
import io.cairn.storage.chain.Self;
import io.cairn.storage.chain.Sizes;
import io.cairn.storage.store.ObjectStat;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A node's disks, each serving its replicas on a thread of its own. Any thread may call it. */
public final class StorageRole implements AutoCloseable {

    /** How long the disks that have opened wait for those that have not. */
    private static final int OPENING_SECONDS = 10;

    private final Map<Path, CompletableFuture<DiskRunner>> disks = new LinkedHashMap<>();
    private final NodeRunner heartbeats;
    private boolean closed;

    /**
     * Opens the disks side by side, formatting empty directories, and starts serving and reporting. Nothing is read or
     * written for anybody until a map shows this incarnation of the node. A disk that cannot be opened is logged and
     * left out, and one that takes long joins when it can.
     *
     * @param incarnation one that no earlier process of this node had, even if its directories were rolled back
     * @param onFailure is told, on any thread, of each disk that cannot be opened or fails later
     * @throws IOException if none of the disks can be opened
     */
    public StorageRole(
            String node,
            long incarnation,
            List<Path> directories,
            Server server,
            Credential credential,
            Tokens tokens,
            ManagerLink manager,
            BiConsumer<Path, Exception> onFailure)
            throws IOException {
        Self self = new Self(node, incarnation, System::nanoTime, Sizes.DEFAULT);
        heartbeats = new NodeRunner(self, server, credential, manager);
        for (Path directory : directories) {
            CompletableFuture<DiskRunner> disk = new CompletableFuture<>();
            disks.put(directory, disk);
            Consumer<Exception> listener = cause -> onFailure.accept(directory, cause);
            Thread.ofPlatform().name("disk-opener").daemon().start(() -> {
                try {
                    admit(new DiskRunner(self, directory, server, credential, tokens, manager, listener), disk);
                } catch (IOException | RuntimeException e) {
                    Events.DISK.error("Cannot open the disk at " + directory + ": " + e.getMessage());
                    listener.accept(e);
                    disk.completeExceptionally(e);
                }
            });
        }
        awaitOpening();
    }

    /** Takes a committed map. One that is no newer than the last is ignored. */
    public void update(ClusterMap map) {
        heartbeats.update(map);
    }

    /** The state of each directory, as of a moment ago. This never waits for a disk. */
    public List<DiskReport> disks() {
        return disks.entrySet().stream()
                .map(disk -> report(disk.getKey(), disk.getValue()))
                .toList();
    }

    /** Has each disk verify and mend what it holds: first after a delay, and then with a rest between passes. */
    public void startScrub(Duration delay, Duration rest) {
        disks.values().forEach(disk -> {
            var _ = disk.thenAccept(runner -> runner.startScrub(delay, rest));
        });
    }

    /** Has each disk take the requests that need other groups' objects. */
    public void take(Errands errands) {
        disks.values().forEach(disk -> {
            var _ = disk.thenAccept(runner -> runner.take(errands));
        });
    }

    /** Some objects on the working disks with damage that no replica could mend. This never waits for a disk. */
    public List<ObjectId> unmended() {
        return opened().filter(disk -> disk.report().getUp())
                .flatMap(disk -> disk.unmended().stream())
                .toList();
    }

    /** A page of what one of this node's disks has of a group. It never completes if the disk hangs or is closed. */
    public CompletableFuture<List<ObjectId>> list(long disk, GroupId group, @Nullable ObjectId after, int limit) {
        return runnerOf(disk).thenCompose(runner -> runner.list(group, after, limit));
    }

    /** Where each copy on a disk stands, by its group. As for {@link #list}, it may never complete. */
    public CompletableFuture<Map<Long, ReplicaState>> replicas(long disk) {
        return runnerOf(disk).thenCompose(DiskRunner::replicas);
    }

    /** Those of the objects that a disk has, whatever its chains do. It may never complete. */
    public CompletableFuture<Map<ObjectId, ObjectStat>> stat(long disk, List<ObjectId> objects) {
        return runnerOf(disk).thenCompose(runner -> runner.stat(objects));
    }

    /** Stops serving and closes the disks. One that is still opening is closed when it has. */
    @Override
    public synchronized void close() {
        closed = true;
        heartbeats.close();
        opened().forEach(DiskRunner::close);
    }

    private synchronized void admit(DiskRunner runner, CompletableFuture<DiskRunner> disk) {
        if (closed) {
            runner.close();
        } else {
            heartbeats.add(runner);
            disk.complete(runner);
        }
    }

    private void awaitOpening() throws IOException {
        CompletableFuture.allOf(disks.values().toArray(CompletableFuture[]::new))
                .exceptionally(_ -> null)
                .completeOnTimeout(null, OPENING_SECONDS, TimeUnit.SECONDS)
                .join();
        if (!disks.isEmpty() && disks.values().stream().allMatch(CompletableFuture::isCompletedExceptionally)) {
            close();
            Throwable cause = disks.values().iterator().next().exceptionNow();
            throw new IOException(cause.getMessage(), cause);
        }
    }

    private CompletableFuture<DiskRunner> runnerOf(long disk) {
        return opened().filter(runner -> runner.vitals().report().getId() == disk)
                .findAny()
                .map(CompletableFuture::completedFuture)
                .orElseGet(() -> CompletableFuture.failedFuture(
                        new CairnException(ErrorCode.UNAVAILABLE, "the disk is not open")));
    }

    private Stream<DiskRunner> opened() {
        return disks.values().stream()
                .filter(disk -> disk.state() == Future.State.SUCCESS)
                .map(Future::resultNow);
    }

    private static DiskReport report(Path directory, Future<DiskRunner> disk) {
        Future.State state = disk.state();
        return state == Future.State.SUCCESS
                ? disk.resultNow().report()
                : DiskReport.newBuilder()
                        .setPath(directory.toString())
                        .setOpening(state == Future.State.RUNNING)
                        .build();
    }
}
