package io.cairn.client.nio;

import io.cairn.client.CairnFile;
import io.cairn.protocol.CairnException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.FileLockInterruptionException;
import java.nio.channels.NonReadableChannelException;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.FileSystemException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An open file with a position. As with any file channel, an interrupt closes it. */
final class NioChannel extends FileChannel {
    private static final int TRANSFER_BYTES = 1 << 20;

    private final NioPath path;
    private final @Nullable CairnFile opened;
    private final Opening opening;
    private final Object positionLock = new Object();
    private long position;

    private interface Call<T> {
        T on(CairnFile file) throws IOException;
    }

    /** Without a file it is a directory, which programs open only to force it. */
    NioChannel(NioPath path, @Nullable CairnFile opened, Opening opening) {
        this.path = path;
        this.opened = opened;
        this.opening = opening;
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
        synchronized (positionLock) {
            int count = read(target, position);
            position += Math.max(0, count);
            return count;
        }
    }

    @Override
    public int read(ByteBuffer target, long at) throws IOException {
        requireReadable();
        requireNotNegative(at);
        if (target.isReadOnly()) {
            throw new IllegalArgumentException("the buffer is read-only");
        }
        return call(file -> file.read(target, at));
    }

    @Override
    public long read(ByteBuffer[] targets, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, targets.length);
        synchronized (positionLock) {
            long start = position;
            for (int i = offset; i < offset + length; i++) {
                if (read(targets[i]) < 0 || targets[i].hasRemaining()) {
                    return position == start ? -1 : position - start;
                }
            }
            return position - start;
        }
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
        synchronized (positionLock) {
            int count = write(source, position);
            position += count;
            return count;
        }
    }

    /** With APPEND the position is ignored, as on Linux. */
    @Override
    public int write(ByteBuffer source, long at) throws IOException {
        requireWritable();
        requireNotNegative(at);
        return call(file -> {
            int count = source.remaining();
            if (opening.appends()) {
                append(file, source);
            } else {
                file.write(source, at);
            }
            if (opening.syncs()) {
                file.sync();
            }
            return count;
        });
    }

    /** The buffers are joined as far as one atomic write goes, so that no other appender gets between them. */
    @Override
    public long write(ByteBuffer[] sources, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, sources.length);
        List<ByteBuffer> parts = Arrays.asList(sources).subList(offset, offset + length);
        long total = parts.stream().mapToLong(ByteBuffer::remaining).sum();
        synchronized (positionLock) {
            if (total > CairnFile.MAX_ATOMIC_BYTES) {
                for (ByteBuffer part : parts) {
                    write(part);
                }
            } else {
                ByteBuffer joined = ByteBuffer.allocate((int) total);
                parts.forEach(part -> joined.put(part.duplicate()));
                write(joined.flip());
                parts.forEach(part -> part.position(part.limit()));
            }
        }
        return total;
    }

    @Override
    public long position() throws IOException {
        requireOpen();
        synchronized (positionLock) {
            return opening.appends() ? size() : position;
        }
    }

    @Override
    public FileChannel position(long target) throws IOException {
        requireOpen();
        requireNotNegative(target);
        synchronized (positionLock) {
            position = target;
        }
        return this;
    }

    @Override
    public long size() throws IOException {
        return call(file -> file.status().size());
    }

    @Override
    public FileChannel truncate(long size) throws IOException {
        requireWritable();
        requireNotNegative(size);
        synchronized (positionLock) {
            position = call(file -> {
                if (size < file.status().size()) {
                    file.truncate(size);
                }
                return Math.min(position, size);
            });
        }
        return this;
    }

    /** Changes to a directory are durable when they return, so there is nothing to do for one. */
    @Override
    public void force(boolean metadata) throws IOException {
        requireOpen();
        if (opened != null) {
            call(file -> {
                file.sync();
                return this;
            });
        }
    }

    @Override
    public long transferTo(long at, long count, WritableByteChannel target) throws IOException {
        ByteBuffer buffer = transferBuffer(count);
        long done = 0;
        while (done < count && !buffer.hasRemaining() && read(roomFor(buffer, count - done), at + done) > 0) {
            done += target.write(buffer.flip());
        }
        return done;
    }

    @Override
    public long transferFrom(ReadableByteChannel source, long at, long count) throws IOException {
        requireWritable();
        requireNotNegative(at);
        ByteBuffer buffer = transferBuffer(count);
        long done = 0;
        while (done < count && source.read(roomFor(buffer, count - done)) > 0) {
            done += write(buffer.flip(), at + done);
        }
        return done;
    }

    @Override
    public MappedByteBuffer map(MapMode mode, long at, long size) {
        throw new UnsupportedOperationException("only the kernel can map a file. Open it through 'cairn mount'.");
    }

    @Override
    public FileLock lock(long at, long size, boolean shared) throws IOException {
        try {
            return lock(at, size, shared, true).orElseThrow();
        } catch (ClosedByInterruptException e) {
            throw new FileLockInterruptionException();
        }
    }

    @Override
    public @Nullable FileLock tryLock(long at, long size, boolean shared) throws IOException {
        return lock(at, size, shared, false).orElse(null);
    }

    @Override
    protected void implCloseChannel() throws IOException {
        try {
            if (opened != null) {
                opened.close();
            }
        } catch (CairnException e) {
            throw Failures.of(e, path);
        } finally {
            path.getFileSystem().locks().forget(this);
            path.getFileSystem().channels().remove(this);
        }
    }

    private Optional<FileLock> lock(long at, long size, boolean shared, boolean wait) throws IOException {
        if (shared) {
            requireReadable();
        } else {
            requireWritable();
        }
        long length = size == 0 ? Long.MAX_VALUE - Math.max(0, at) : size;
        LockTable table = path.getFileSystem().locks();
        return call(file -> table.take(
                this,
                file.status().inode(),
                new LockTable.Range(at, length, shared),
                () -> wait ? Optional.of(file.lock(at, length, shared)) : file.tryLock(at, length, shared)));
    }

    private <T> T call(Call<T> call) throws IOException {
        requireOpen();
        if (opened == null) {
            throw new FileSystemException(path.toString(), null, "it is a directory");
        }
        boolean completed = false;
        try {
            begin();
            T result = call.on(opened);
            completed = true;
            return result;
        } catch (CairnException e) {
            throw Failures.of(e, path);
        } finally {
            end(completed);
        }
    }

    private void requireOpen() throws ClosedChannelException {
        if (!isOpen()) {
            throw new ClosedChannelException();
        }
    }

    private void requireReadable() throws ClosedChannelException {
        requireOpen();
        if (!opening.reads()) {
            throw new NonReadableChannelException();
        }
    }

    private void requireWritable() throws ClosedChannelException {
        requireOpen();
        if (!opening.writes()) {
            throw new NonWritableChannelException();
        }
    }

    private static void append(CairnFile file, ByteBuffer source) throws IOException {
        while (source.hasRemaining()) {
            int count = Math.min(source.remaining(), CairnFile.MAX_ATOMIC_BYTES);
            file.append(source.slice(source.position(), count));
            source.position(source.position() + count);
        }
    }

    /** It starts with nothing left to write. */
    private static ByteBuffer transferBuffer(long count) {
        requireNotNegative(count);
        return ByteBuffer.allocate((int) Math.min(count, TRANSFER_BYTES)).limit(0);
    }

    private static ByteBuffer roomFor(ByteBuffer buffer, long count) {
        return buffer.clear().limit((int) Math.min(count, buffer.capacity()));
    }

    private static void requireNotNegative(long number) {
        if (number < 0) {
            throw new IllegalArgumentException("a position or size cannot be " + number);
        }
    }
}
