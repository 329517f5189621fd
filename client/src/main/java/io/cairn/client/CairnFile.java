package io.cairn.client;

import io.cairn.client.cluster.Futures;
import io.cairn.client.file.FileHandle;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import io.netty.buffer.ByteBuf;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * An open file, read and written at any position by any number of threads. A write is atomic, and every later read, by
 * any client, sees it. It is durable after {@link #sync} or {@link #close}. The file stays usable if it is deleted.
 *
 * <p>If buffered writes are lost, say to a full disk, every later write and sync fails until the file is opened again.
 */
public final class CairnFile implements Closeable {
    /** A longer write is made in steps of this size, each of them atomic. */
    public static final int MAX_ATOMIC_BYTES = 64 << 20;

    private final CairnPath path;
    private final FileHandle handle;
    private final Access access;
    private final Set<RangeLock> locks = ConcurrentHashMap.newKeySet();

    CairnFile(CairnPath path, FileHandle handle, Access access) {
        this.path = path;
        this.handle = handle;
        this.access = access;
    }

    /** The file's attributes now. */
    public FileStatus status() throws IOException {
        return new FileStatus(new Action("access", path).await(handle.attributes()));
    }

    /** Fills the buffer, or as much of it as the file has bytes for; holes are zeros. Gives -1 at the file's end. */
    public int read(ByteBuffer target, long position) throws IOException {
        Action action = new Action("read", path);
        require(action, access != Access.WRITE, position);
        int start = target.position();
        for (boolean more = true; more && target.hasRemaining(); ) {
            int wanted = Math.min(target.remaining(), MAX_ATOMIC_BYTES);
            ByteBuf data = action.await(handle.read(position + target.position() - start, wanted), ByteBuf::release);
            more = data.readableBytes() == wanted;
            Bytes.copy(data, target);
            data.release();
        }
        return target.position() > start || !target.hasRemaining() ? target.position() - start : -1;
    }

    /** As {@link #read} for up to 64 MiB, without the wait. The buffer must be left alone until the result is there. */
    public CompletableFuture<Integer> readAsync(ByteBuffer target, long position) throws IOException {
        Action action = new Action("read", path);
        require(action, access != Access.WRITE, position);
        return action.explain(handle.read(position, Math.min(target.remaining(), MAX_ATOMIC_BYTES))
                .thenApply(data -> {
                    int count = data.isReadable() || !target.hasRemaining() ? data.readableBytes() : -1;
                    Bytes.copy(data, target);
                    data.release();
                    return count;
                }));
    }

    /** Writes all remaining bytes. Writing past the end leaves a hole. */
    public void write(ByteBuffer source, long position) throws IOException {
        Action action = new Action("write", path);
        require(action, access != Access.READ, position);
        while (source.hasRemaining()) {
            int count = Math.min(source.remaining(), MAX_ATOMIC_BYTES);
            action.await(handle.write(position, Bytes.copyOf(source, count)));
            source.position(source.position() + count);
            position += count;
        }
    }

    /** Adds the remaining bytes, at most 64 MiB, to the end in one step, as {@code O_APPEND} does. Gives their offset. */
    public long append(ByteBuffer source) throws IOException {
        Action action = new Action("append to", path);
        require(action, access != Access.READ, 0);
        if (source.remaining() > MAX_ATOMIC_BYTES) {
            throw action.failed(new CairnException(ErrorCode.EFBIG, "one append takes at most 64 MiB"));
        }
        if (!source.hasRemaining()) {
            return status().size();
        }
        long offset = action.await(handle.append(Bytes.copyOf(source, source.remaining())));
        source.position(source.limit());
        return offset;
    }

    /** Shortens the file, or extends it with a hole. */
    public void truncate(long size) throws IOException {
        Action action = new Action("truncate", path);
        require(action, access != Access.READ, size);
        action.await(handle.truncate(size));
    }

    /** Returns once the file's writes are on disk on every serving replica. */
    public void sync() throws IOException {
        new Action("sync", path).await(handle.sync());
    }

    /** For a lazy file: makes its writes durable, and visible to others. */
    public void propagate() throws IOException {
        sync();
    }

    /** For a lazy file: propagates, and makes later reads see what others have propagated. */
    public void synchronize() throws IOException {
        new Action("synchronize", path).await(handle.synchronize());
    }

    /**
     * Waits for an advisory lock on a range, which mounts see as one of {@code fcntl}. Each lock has an owner of its
     * own, so it also excludes other threads. An interrupt ends the wait.
     *
     * @param length {@link Long#MAX_VALUE} for all that follows the position
     */
    public RangeLock lock(long position, long length, boolean shared) throws IOException {
        return newLock(position, length, shared).take(true);
    }

    /** As {@link #lock}, but empty if another lock is in the way. */
    public Optional<RangeLock> tryLock(long position, long length, boolean shared) throws IOException {
        try {
            return Optional.of(newLock(position, length, shared).take(false));
        } catch (CairnException e) {
            if (e.code() == ErrorCode.EAGAIN) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** Syncs, releases the locks and closes. */
    @Override
    public void close() throws IOException {
        CompletableFuture<?> synced = locks.isEmpty() ? Futures.done() : handle.flush();
        new Action("close", path)
                .await(Futures.ended(synced)
                        .thenCompose(ended -> Futures.all(locks.stream()
                                .map(lock -> Futures.ended(lock.release()))
                                .toList()))
                        .thenCompose(released -> handle.close()));
    }

    private RangeLock newLock(long position, long length, boolean shared) throws CairnException {
        Action action = new Action("lock", path);
        require(action, access != (shared ? Access.WRITE : Access.READ), position);
        if (length < 1) {
            throw action.failed(new CairnException(ErrorCode.EINVAL, "the range is empty"));
        }
        return new RangeLock(action, handle, locks, position, length, shared);
    }

    private void require(Action action, boolean allowed, long position) throws CairnException {
        if (!allowed) {
            throw action.failed(new CairnException(ErrorCode.EBADF, "it was opened for " + access + " only"));
        }
        if (position < 0) {
            throw action.failed(new CairnException(ErrorCode.EINVAL, "the position is negative"));
        }
    }
}
