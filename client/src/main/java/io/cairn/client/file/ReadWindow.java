package io.cairn.client.file;

import io.cairn.client.cluster.Futures;
import io.cairn.protocol.Limits;
import io.cairn.protocol.layout.Extent;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/** Reads a file forward from a position, with several pieces in flight. For one thread at a time. */
public final class ReadWindow implements AutoCloseable {
    public static final int MAX_BYTES = 8 << 20;
    private static final int PIECE_BYTES = 2 << 20;

    private record Piece(long end, CompletableFuture<ByteBuf> data) {}

    private final OpenFile file;
    private final Queue<Piece> pieces = new ArrayDeque<>();
    private long position;
    private long requested;

    public ReadWindow(OpenFile file, long position) {
        this.file = file;
        this.position = position;
        this.requested = position;
    }

    /** Where the bytes of the next piece start. */
    public long position() {
        return position;
    }

    /**
     * The next piece, which is empty at the end of the file. The caller releases it.
     *
     * @param wanted how many bytes from {@link #position} are worth fetching; at least 1
     */
    public ByteBuf next(long wanted) throws IOException {
        if (position >= Limits.FILE_BYTES) {
            return Unpooled.EMPTY_BUFFER;
        }
        long end = position + wanted;
        long limit = Math.min(end, position + MAX_BYTES);
        long size = file.view().size();
        // Only a read that is needed now goes past the known size: that costs a question to the shard.
        while (pieces.isEmpty() || requested < Math.min(limit, size)) {
            request(requested < size ? Math.min(end, size) : end);
        }
        Piece piece = pieces.element();
        ByteBuf data;
        try {
            data = Futures.await(piece.data());
        } catch (IOException e) {
            close();
            throw e;
        }
        pieces.remove();
        position += data.readableBytes();
        if (position < piece.end()) {
            close();
        }
        return data;
    }

    /** Drops what was read ahead. */
    @Override
    public void close() {
        pieces.forEach(piece -> Futures.when(piece.data(), ByteBuf::release, failure -> {}));
        pieces.clear();
        requested = position;
    }

    private void request(long end) {
        long wanted = Math.min(end - requested, PIECE_BYTES - requested % PIECE_BYTES);
        int length =
                Extent.at(file.view().content().getLayout(), requested, wanted).length();
        pieces.add(new Piece(requested + length, PieceReader.read(file, requested, length)));
        requested += length;
    }
}
