package io.cairn.client.file;

import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Limits;
import io.cairn.protocol.layout.Extent;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.ErrorCode;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Writes a file forward from a position, with several pieces in flight. For one thread at a time. */
public final class WriteWindow implements AutoCloseable {
    /** Object sizes are multiples of this, so a piece lies within one object. */
    public static final int PIECE_BYTES = 4 << 20;

    private static final int PIECES_IN_FLIGHT = 8;
    /** Most files are small, and should not take a whole piece of memory each. */
    private static final int SMALL_PIECE_BYTES = 16 << 10;

    private final Cluster cluster;
    private final Destination destination;
    private final Queue<CompletableFuture<?>> inFlight = new ArrayDeque<>();
    private @Nullable ByteBuf filling;
    private long position;
    private long object = -1;
    private int piecesOfObject;

    public WriteWindow(Cluster cluster, Destination destination, long position) {
        this.cluster = cluster;
        this.destination = destination;
        this.position = position;
    }

    /** Where the next byte goes. */
    public long position() {
        return position;
    }

    /** Copies the remaining bytes. It waits only while the window is full, and may throw an earlier piece's failure. */
    public void write(ByteBuffer source) throws IOException {
        if (position > Limits.FILE_BYTES - source.remaining()) {
            throw new CairnException(ErrorCode.EFBIG, "a file can have at most 1 PiB");
        }
        int limit = source.limit();
        while (source.hasRemaining()) {
            int room = (int) (PIECE_BYTES - position % PIECE_BYTES);
            int count = Math.min(room, source.remaining());
            bufferFor(count, room).writeBytes(source.limit(source.position() + count));
            source.limit(limit);
            position += count;
            if (count == room) {
                send();
            }
        }
    }

    /** Returns once every byte is durable in its object. */
    public void drain() throws IOException {
        send();
        awaitAllBut(0);
    }

    /** Drops what was not sent. Pieces in flight go on, and the destination is abandoned when they have ended. */
    public void abandon() {
        CompletableFuture<Void> ended = Futures.all(inFlight);
        close();
        Futures.after(ended, destination::abandon);
    }

    @Override
    public void close() {
        inFlight.clear();
        if (filling != null) {
            filling.release();
            filling = null;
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

    private void send() throws IOException {
        ByteBuf piece = filling;
        if (piece == null) {
            return;
        }
        long start = position - piece.readableBytes();
        awaitAllBut(PIECES_IN_FLIGHT - 1);
        Content content = destination.prepare(start);
        long index = Extent.at(content.getLayout(), start, 0).index();
        piecesOfObject = index == object ? piecesOfObject : 0;
        object = index;
        // If acknowledged pieces are lost with their group, the next must not make the object anew around a gap.
        boolean begun = piecesOfObject++ > inFlight.size();
        filling = null;
        inFlight.add(ContentObjects.write(cluster, content, start, piece, begun));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // It has been awaited.
    private void awaitAllBut(int pieces) throws IOException {
        while (inFlight.size() > pieces
                || (!inFlight.isEmpty() && inFlight.element().isDone())) {
            Futures.await(inFlight.element());
            inFlight.remove();
        }
    }
}
