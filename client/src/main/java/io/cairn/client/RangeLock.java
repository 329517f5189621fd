package io.cairn.client;

import io.cairn.client.cluster.Futures;
import io.cairn.client.file.FileHandle;
import io.cairn.protocol.wire.Lock;
import java.io.Closeable;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/**
 * An advisory lock on a range of a file. It ends when it or its file is closed. If this client is out of touch for 10 s
 * another may take it, and the file's calls then fail.
 */
public final class RangeLock implements Closeable {
    private static final AtomicLong OWNERS = new AtomicLong();

    private final Action action;
    private final FileHandle handle;
    private final Set<RangeLock> held;
    private final Lock lock;
    private final CompletableFuture<Void> decided = new CompletableFuture<>();
    private volatile boolean wanted = true;

    RangeLock(Action action, FileHandle handle, Set<RangeLock> held, long position, long length, boolean shared) {
        this.action = action;
        this.handle = handle;
        this.held = held;
        lock = Lock.newBuilder()
                .setOwner(OWNERS.incrementAndGet())
                .setMode(shared ? Lock.Mode.SHARED : Lock.Mode.EXCLUSIVE)
                .setStart(position)
                .setLast(position + Math.min(length - 1, Long.MAX_VALUE - position))
                .build();
    }

    @Override
    public void close() throws IOException {
        if (held.contains(this)) {
            action.await(release());
        }
    }

    RangeLock take(boolean wait) throws IOException {
        held.add(this);
        CompletableFuture<?> taken = handle.setLock(lock, () -> wait && wanted);
        Futures.after(taken, () -> decided.complete(null));
        try {
            action.await(taken);
            return this;
        } catch (IOException e) {
            // The lock may yet be granted, or have been.
            Futures.background(release());
            throw e;
        }
    }

    /** Waits for a request that is still parked, which could otherwise be granted after the unlock. */
    CompletableFuture<?> release() {
        wanted = false;
        Lock all = lock.toBuilder()
                .setMode(Lock.Mode.UNLOCKED)
                .setStart(0)
                .setLast(Long.MAX_VALUE)
                .build();
        return decided.thenCompose(ended -> handle.setLock(all, () -> false)).thenRun(() -> held.remove(this));
    }
}
