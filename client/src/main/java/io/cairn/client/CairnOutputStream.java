package io.cairn.client;

import io.cairn.client.cluster.Futures;
import io.cairn.client.file.FileHandle;
import io.cairn.client.file.Pieces;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.wire.ErrorCode;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes a file in order, with up to 32 MiB in flight. Bytes are durable and visible after {@link #sync} or {@link
 * #close}, and a new file gets its name at the first of those; {@link #flush} does nothing. After a failure every call
 * fails, and the file keeps what was synced. For one thread at a time.
 */
public final class CairnOutputStream extends OutputStream implements WritableByteChannel {
    /** Most files are small, and should not take a whole piece of memory each. */
    private static final int SMALL_PIECE_BYTES = 16 << 10;

    private final Action action;
    private final Supplier<CompletableFuture<FileHandle>> opener;
    private final Supplier<CompletableFuture<?>> createEmpty;
    private @Nullable CompletableFuture<FileHandle> handle;
    private @Nullable ByteBuf filling;
    private long position;
    private boolean open = true;
    private @Nullable CairnException failure;

    /**
     * @param opener is called at the first need, and gives a lazy handle
     * @param createEmpty is called instead if the stream is closed before any need
     */
    CairnOutputStream(
            CairnPath path,
            Supplier<CompletableFuture<FileHandle>> opener,
            Supplier<CompletableFuture<?>> createEmpty) {
        this.action = new Action("write", path);
        this.opener = opener;
        this.createEmpty = createEmpty;
    }

    CairnOutputStream(CairnPath path, FileHandle lazy, long position) {
        this(path, () -> CompletableFuture.completedFuture(lazy), lazy::close);
        this.handle = opener.get();
        this.position = position;
    }

    /** The offset in the file of the next byte. */
    public long position() {
        return position;
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        write(ByteBuffer.wrap(bytes, offset, length));
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
        requireUsable();
        int total = source.remaining();
        int limit = source.limit();
        while (source.hasRemaining()) {
            int room = (int) (Pieces.MAX_BYTES - position % Pieces.MAX_BYTES);
            int count = Math.min(room, source.remaining());
            bufferFor(count, room).writeBytes(source.limit(source.position() + count));
            source.limit(limit);
            position += count;
            if (count == room) {
                sendAnd(file -> Futures.done());
            }
        }
        return total;
    }

    /** Returns once all bytes so far are on disk on every serving replica, and any client can read them. */
    public void sync() throws IOException {
        requireUsable();
        sendAnd(FileHandle::sync);
    }

    /** Closes the stream without a sync. If a new file was never synced, it does not appear. */
    public void abort() {
        open = false;
        discard();
    }

    private void discard() {
        if (filling != null) {
            filling.release();
            filling = null;
        }
        if (handle != null) {
            Futures.background(handle.thenCompose(FileHandle::abort));
        }
    }

    @Override
    public boolean isOpen() {
        return open;
    }

    /** Syncs and closes. */
    @Override
    public void close() throws IOException {
        if (open) {
            try {
                requireUsable();
                if (handle == null && filling == null) {
                    action.await(createEmpty.get());
                } else {
                    sendAnd(FileHandle::close);
                }
            } finally {
                open = false;
            }
        }
    }

    private ByteBuf bufferFor(int count, int room) {
        if (filling == null) {
            filling = EventLoops.BUFFERS.directBuffer(count <= SMALL_PIECE_BYTES ? SMALL_PIECE_BYTES : room);
        } else if (filling.writableBytes() < count) {
            filling.capacity(filling.writerIndex() + room);
        }
        return filling;
    }

    private void sendAnd(Function<FileHandle, CompletableFuture<?>> next) throws IOException {
        ByteBuf piece = filling == null ? Unpooled.EMPTY_BUFFER : filling;
        long start = position - piece.readableBytes();
        filling = null;
        if (handle == null) {
            handle = opener.get();
        }
        try {
            Futures.await(handle.thenCompose(
                            file -> file.write(start, piece.retain()).thenCompose(written -> next.apply(file)))
                    .whenComplete((done, thrown) -> piece.release()));
        } catch (IOException e) {
            throw fail(e);
        }
    }

    private IOException fail(IOException cause) {
        discard();
        if (cause instanceof CairnException known) {
            failure = known;
            return action.failed(known);
        }
        failure = new CairnException(ErrorCode.EIO, "an earlier call was interrupted");
        return cause;
    }

    private void requireUsable() throws CairnException {
        if (failure != null) {
            throw action.failed(failure);
        }
        if (!open) {
            throw action.failed(new CairnException(ErrorCode.EBADF, "the stream is closed"));
        }
    }
}
