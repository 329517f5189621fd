package io.cairn.client.file;

import io.cairn.client.cluster.Backend;
import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.ObjectReader;
import io.cairn.client.cluster.Pass;
import io.cairn.protocol.layout.Extent;
import io.cairn.protocol.layout.Generations;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Layout;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Reads ranges of a file from its objects. Bytes that an object has are simply the answer. A shortage is believed to be
 * a hole only from a view that is newer than the read, so that lost data is never zeros.
 */
final class PieceReader {
    private final Backend backend;
    private final Pass pass;
    private final Supplier<CompletableFuture<View>> currentView;

    PieceReader(Backend backend, Pass pass, Supplier<CompletableFuture<View>> currentView) {
        this.backend = backend;
        this.pass = pass;
        this.currentView = currentView;
    }

    /** Whether the range lies within one piece, so that no write can show in only a part of it. */
    static boolean isOneRequest(Layout layout, long position, int length) {
        return position + length <= Pieces.endOf(layout, position);
    }

    /**
     * Reads a range within the view's size. The receiver releases the result. Fails with {@code STALE_ERA} if the file
     * was truncated meanwhile, or no longer shows a shared object.
     */
    CompletableFuture<ByteBuf> read(View view, long position, int length) {
        if (isOneRequest(view.layout(), position, length)) {
            return readPiece(view, position, length);
        }
        List<CompletableFuture<ByteBuf>> pieces = new ArrayList<>();
        for (long at = position, end = position + length; at < end; ) {
            long stop = Math.min(end, Pieces.endOf(view.layout(), at));
            pieces.add(readPiece(view, at, (int) (stop - at)));
            at = stop;
        }
        return Futures.results(pieces).thenApply(Pieces::join).whenComplete((data, thrown) -> {
            if (thrown != null) {
                pieces.forEach(piece -> Futures.when(piece, ByteBuf::release, failure -> {}));
            }
        });
    }

    private CompletableFuture<ByteBuf> readPiece(View view, long position, int length) {
        Content content = view.content();
        Extent extent = Extent.at(view.layout(), position, length);
        long beforeCut = content.hasCutAt() ? content.getCutAt() - position : length;
        int visible = Generations.visibleLength(content, extent.index()) - extent.offset();
        int stored = (int) Math.max(0, Math.min(Math.min(length, visible), beforeCut));
        if (stored == 0 || !Ranges.contains(content.getWrittenList(), extent.index())) {
            return CompletableFuture.completedFuture(padded(Unpooled.EMPTY_BUFFER, length));
        }
        ObjectId object = Generations.shown(content, extent.index());
        return ShownObjects.read(backend, pass, content, extent.index(), extent.offset(), stored)
                .thenCompose(found -> found.data().readableBytes() == stored
                        ? CompletableFuture.completedFuture(padded(found.data(), length))
                        : explainShortage(object, found, view, length));
    }

    private CompletableFuture<ByteBuf> explainShortage(
            ObjectId object, ObjectReader.Found found, View view, int length) {
        return currentView
                .get()
                .thenCompose(now -> {
                    if (now.content().getEra() != view.content().getEra()
                            || !Generations.shown(now.content(), object.index()).equals(object)) {
                        return Futures.<ByteBuf>failed(ErrorCode.STALE_ERA, "the file has changed meanwhile");
                    }
                    if (found.exists()) {
                        return CompletableFuture.completedFuture(
                                padded(found.data().retain(), length));
                    }
                    return ShownObjects.<ByteBuf>lost(object.index());
                })
                .whenComplete((data, thrown) -> found.data().release());
    }

    /** Takes over the data, and adds zeros up to a length. */
    private static ByteBuf padded(ByteBuf data, int length) {
        if (data.readableBytes() == length) {
            return data;
        }
        ByteBuf whole = EventLoops.BUFFERS.directBuffer(length).writeBytes(data);
        data.release();
        return whole.writeZero(length - whole.readableBytes());
    }
}
