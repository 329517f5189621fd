package io.cairn.client;

import io.cairn.client.file.OpenFile;
import io.cairn.client.file.ReadWindow;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;

/**
 * Reads a file in order. It reads further ahead the longer it goes without a seek, up to 8 MiB, so it may miss an
 * overwrite of bytes that it has fetched already; {@link CairnFile#read} does not. For one thread at a time.
 */
public final class CairnInputStream extends InputStream implements ReadableByteChannel {
    private static final int FIRST_READ_AHEAD = 128 << 10;

    private final OpenFile file;
    private final Action action;
    private ReadWindow window;
    private ByteBuf piece = Unpooled.EMPTY_BUFFER;
    private long readAhead = FIRST_READ_AHEAD;
    private boolean open = true;

    CairnInputStream(CairnPath path, OpenFile file) {
        this.file = file;
        this.action = new Action("read", path);
        this.window = new ReadWindow(file, 0);
    }

    /** The file's attributes when it was opened, or when the stream last reached its end. */
    public FileStatus status() {
        return new FileStatus(file.view().attributes());
    }

    public long position() {
        return window.position() - piece.readableBytes();
    }

    /** Moves to any position. Past the end of the file, reads give -1. */
    public void seek(long position) throws IOException {
        requireOpen();
        if (position < 0) {
            throw action.failed(new CairnException(ErrorCode.EINVAL, "the position is negative"));
        }
        long ahead = position - position();
        if (0 <= ahead && ahead <= piece.readableBytes()) {
            piece.skipBytes((int) ahead);
        } else {
            dropReadAhead();
            window = new ReadWindow(file, position);
            readAhead = FIRST_READ_AHEAD;
        }
    }

    @Override
    public int read() throws IOException {
        return fill(1) ? piece.readUnsignedByte() : -1;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        return read(ByteBuffer.wrap(bytes, offset, length));
    }

    /** Fills the buffer, or as much of it as the file had bytes for. Gives -1 at the end of the file. */
    @Override
    public int read(ByteBuffer target) throws IOException {
        requireOpen();
        int start = target.position();
        while (target.hasRemaining()
                && (target.position() == start || position() < file.view().size())) {
            if (!fill(target.remaining())) {
                return target.position() == start ? -1 : target.position() - start;
            }
            CairnFile.copy(piece, target);
        }
        return target.position() - start;
    }

    @Override
    public long skip(long count) throws IOException {
        long skipped = Math.max(0, Math.min(count, file.view().size() - position()));
        seek(position() + skipped);
        return skipped;
    }

    @Override
    public int available() {
        return piece.readableBytes();
    }

    @Override
    public boolean isOpen() {
        return open;
    }

    @Override
    public void close() {
        open = false;
        dropReadAhead();
    }

    private boolean fill(int wanted) throws IOException {
        if (piece.isReadable()) {
            return true;
        }
        requireOpen();
        dropPiece();
        try {
            piece = window.next(Math.max(wanted, readAhead));
        } catch (CairnException e) {
            throw action.failed(e);
        }
        readAhead = Math.min(2 * readAhead, 2L * ReadWindow.MAX_BYTES);
        return piece.isReadable();
    }

    private void dropReadAhead() {
        dropPiece();
        window.close();
    }

    private void dropPiece() {
        piece.release();
        piece = Unpooled.EMPTY_BUFFER;
    }

    private void requireOpen() throws CairnException {
        if (!open) {
            throw action.failed(new CairnException(ErrorCode.EBADF, "the stream is closed"));
        }
    }
}
