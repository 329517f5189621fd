package io.cairn.node;

import io.cairn.node.restore.RestoreService;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.PrivateFiles;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.watch.Events;
import io.cairn.protocol.wire.Roster;
import java.io.Closeable;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * A running node. When a part of it has stopped for lack of space, and there is some again, it starts afresh as a new
 * incarnation: that is the one way back into chains and groups for something that may have lost unsynced writes.
 */
public final class Node implements Closeable {
    private static final System.Logger LOG = System.getLogger(Node.class.getName());
    private static final long WATCH_MILLIS = 500;

    private final CompletableFuture<IOException> failure = new CompletableFuture<>();
    private final FullDirectories fullDirectories = new FullDirectories();
    private final ScheduledExecutorService watch = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("space-watch").daemon().factory());
    private final NodeConfig config;
    private final InstantSource wallClock;
    private final ClusterKey key;
    private final DirectoryLock lock;
    private volatile Incarnation incarnation;

    private Node(NodeConfig config, InstantSource wallClock) throws IOException {
        this.config = config;
        this.wallClock = wallClock;
        this.key = ClusterKey.load(config.keyFile());
        PrivateFiles.createDirectories(config.directory());
        Files.setPosixFilePermissions(config.directory(), PosixFilePermissions.fromString("rwx------"));
        this.lock = DirectoryLock.acquire(config.directory());
        try {
            this.incarnation = incarnate();
        } catch (IOException | RuntimeException e) {
            lock.close();
            throw e;
        }
        var _ = watch.scheduleWithFixedDelay(
                () -> fullDirectories.findRelieved().ifPresent(this::restart),
                WATCH_MILLIS,
                WATCH_MILLIS,
                TimeUnit.MILLISECONDS);
    }

    /**
     * Returns once the disks are open or have been given 10 s, without waiting for other nodes. The status says when
     * writes are taken.
     */
    public static Node start(NodeConfig config) throws IOException {
        return start(config, InstantSource.system());
    }

    /** As {@link #start(NodeConfig)}, with the wall clock that dates files and certificates. Nothing else reads one. */
    public static Node start(NodeConfig config, InstantSource wallClock) throws IOException {
        return new Node(config, wallClock);
    }

    /** Waits until the node finds that it cannot use its Raft files, and returns why. It should then be closed. */
    public IOException awaitFailure() {
        return failure.join();
    }

    /** Closes once the other nodes have taken over this one's chains and leaderships, or have had 8 s to. */
    public synchronized void stop() {
        watch.close();
        incarnation.handOver();
        close();
    }

    /** To the other nodes this looks like a crash. */
    @Override
    public synchronized void close() {
        watch.close();
        incarnation.close();
        try {
            lock.close();
        } catch (IOException e) {
            LOG.log(Level.WARNING, "Cannot unlock the node's directory", e);
        }
    }

    private Incarnation incarnate() throws IOException {
        return Incarnation.start(
                config,
                key,
                wallClock,
                new Incarnation.Listeners(
                        fullDirectories::explain,
                        cause -> failUnlessFull(config.directory(), cause),
                        roster -> watch.execute(() -> restartRestored(roster))));
    }

    private void restart(Path relieved) {
        Events.SPACE.info(config.name() + " starts afresh, since " + relieved + " has space again");
        incarnation.close();
        fullDirectories.forget();
        try {
            incarnation = incarnate();
        } catch (IOException | RuntimeException e) {
            failUnlessFull(relieved, e instanceof IOException known ? known : CairnException.from(e));
        }
    }

    private void restartRestored(Roster roster) {
        Events.BACKUP.warn(config.name() + " starts afresh, with metadata that was restored from a backup");
        incarnation.close();
        try {
            RestoreService.adopt(config.directory(), config.name(), roster);
            incarnation = incarnate();
        } catch (IOException | RuntimeException e) {
            failUnlessFull(config.directory(), e instanceof IOException known ? known : CairnException.from(e));
        }
    }

    private void failUnlessFull(Path directory, IOException cause) {
        if (!fullDirectories.explain(directory, cause)) {
            LOG.log(Level.ERROR, "The node cannot go on", cause);
            failure.complete(cause);
        }
    }
}
