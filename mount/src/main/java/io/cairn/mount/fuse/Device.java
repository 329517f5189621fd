package io.cairn.mount.fuse;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** An open {@code /dev/fuse} that belongs to one mount. Reading it never blocks. */
public final class Device {
    private static final int F_SETFL = 4;
    private static final int O_NONBLOCK = 04000;
    private static final int NOTIFY_INVAL_INODE = 2;
    private static final int NOTICE_BYTES = 40;
    private static final int NOTIFIERS = 16;

    private static final long ROOT_NODE = 1;

    private final int descriptor;
    private final long root;
    private final ReadWriteLock invalidating = new ReentrantReadWriteLock();
    private final Executor notifiers = Threads.pool("cairn-invalidate", NOTIFIERS);
    private boolean stopped;

    /** @param root the inode that is mounted, which the kernel calls node 1 */
    Device(int descriptor, long root) throws IOException {
        this.root = root;
        this.descriptor = descriptor;
        Libc.call("cannot set up /dev/fuse", "fcntl", descriptor, F_SETFL, O_NONBLOCK);
    }

    public int descriptor() {
        return descriptor;
    }

    public long root() {
        return root;
    }

    long inodeOf(long node) {
        return node == ROOT_NODE ? root : node;
    }

    /**
     * Makes the kernel forget a node's attributes, and its pages if asked. That waits for the reads and writes of those
     * pages, so it runs on a thread of its own, where the future completes.
     *
     * @return false if the kernel does not have the node, or not yet
     */
    public CompletableFuture<Boolean> invalidate(long node, boolean pages) {
        return CompletableFuture.supplyAsync(() -> notifyInvalid(node == root ? ROOT_NODE : node, pages), notifiers);
    }

    private boolean notifyInvalid(long node, boolean pages) {
        invalidating.readLock().lock();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment notice = arena.allocate(NOTICE_BYTES);
            notice.asByteBuffer()
                    .order(ByteOrder.nativeOrder())
                    .putInt(NOTICE_BYTES)
                    .putInt(NOTIFY_INVAL_INODE)
                    .putLong(0)
                    .putLong(node)
                    .putLong(pages ? 0 : -1);
            Vectors vectors = new Vectors(arena, 1);
            vectors.set(0, notice);
            return !stopped && Libc.writev(descriptor, vectors.memory, 1) > 0;
        } finally {
            invalidating.readLock().unlock();
        }
    }

    /** Waits for the invalidations that are under way, and drops later ones. */
    public void stopInvalidating() {
        invalidating.writeLock().lock();
        try {
            stopped = true;
        } finally {
            invalidating.writeLock().unlock();
        }
    }

    /** Every call on the mount fails from now on. */
    void close() {
        Libc.close(descriptor);
    }
}
