package io.cairn.client;

import io.cairn.client.cluster.Futures;
import io.cairn.client.file.FileHandle;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;

/**
 * Reads a file in order. While nobody else writes the file, it reads further ahead the longer it goes without a seek, up
 * to 8 MiB. For one thread at a time.
 */
public final class CairnInputStream extends InputStream implements ReadableByteChannel {
    private final FileHandle handle;
    private final Action action;
    private final FileStatus status;
    private ByteBuf chunk = Unpooled.EMPTY_BUFFER;
    private long stamp;
    private long position;
    /** Where the file ended when the last chunk was read. */
    private long size;

    private boolean open = true;

    CairnInputStream(CairnPath path, Opener.Opened opened) {
        handle = opened.handle();
        action = new Action("read", path);
        status = new FileStatus(opened.attributes());
        size = status.size();
    }

    /** The file's attributes when it was opened. */
    public FileStatus status() {
        return status;
    }

    /** The same opening, for reads at any position by any thread. Closing the stream closes it. */
    public CairnFile file() {
        return new CairnFile(action.path(), handle, Access.READ);
    }

    public long position() {
        return position;
    }

    /** Moves to any position. Past the end of the file, reads give -1. */
    public void seek(long target) throws IOException {
        requireOpen();
        if (target < 0) {
            throw action.failed(new CairnException(ErrorCode.EINVAL, "the position is negative"));
        }
        long ahead = target - position;
        if (0 <= ahead && ahead <= chunk.readableBytes()) {
            chunk.skipBytes((int) ahead);
        } else {
            dropChunk();
        }
        position = target;
    }

    @Override
    public int read() throws IOException {
        if (!fill(1)) {
            return -1;
        }
        position++;
        return chunk.readUnsignedByte();
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        return read(ByteBuffer.wrap(bytes, offset, length));
    }

    /** Fills the buffer, or as much of it as the file had bytes for. Gives -1 at the end of the file. */
    @Override
    public int read(ByteBuffer target) throws IOException {
        requireOpen();
        long start = position;
        while (target.hasRemaining() && (position == start || position < size)) {
            if (!fill(target.remaining())) {
                return position == start ? -1 : (int) (position - start);
            }
            position += Math.min(chunk.readableBytes(), target.remaining());
            Bytes.copy(chunk, target);
        }
        return (int) (position - start);
    }

    @Override
    public long skip(long count) throws IOException {
        long skipped = Math.max(0, Math.min(count, size - position));
        seek(position + skipped);
        return skipped;
    }

    @Override
    public int available() {
        return chunk.readableBytes();
    }

    @Override
    public boolean isOpen() {
        return open;
    }

    @Override
    public void close() {
        open = false;
        dropChunk();
        Futures.background(handle.close());
    }

    private boolean fill(int wanted) throws IOException {
        if (chunk.isReadable() && handle.isCurrent(stamp)) {
            return true;
        }
        requireOpen();
        dropChunk();
        FileHandle.Chunk next = action.await(
                handle.readChunk(position, wanted), late -> late.data().release());
        chunk = next.data();
        stamp = next.stamp();
        size = next.fileSize();
        return chunk.isReadable();
    }

    private void dropChunk() {
        chunk.release();
        chunk = Unpooled.EMPTY_BUFFER;
    }

    private void requireOpen() throws CairnException {
        if (!open) {
            throw action.failed(new CairnException(ErrorCode.EBADF, "the stream is closed"));
        }
    }
}
