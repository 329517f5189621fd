package io.cairn.client.file;

import io.cairn.client.capability.HeldInode;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.layout.Extent;
import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Fetches what one reader is about to ask for. It reaches further the longer the reader goes without a jump. */
final class ReadAhead {
    private static final int FIRST_BYTES = 128 << 10;
    private static final int MAX_BYTES = 8 << 20;
    private static final int PIECE_BYTES = 2 << 20;

    private final PieceReader reader;
    private final Budget budget;
    private final Deque<Piece> pieces = new ArrayDeque<>();
    private long stamp;
    private long expected;
    private long reach;

    ReadAhead(PieceReader reader, Budget budget) {
        this.reader = reader;
        this.budget = budget;
    }

    /** A good length for a stream to read at a position: what is fetched already, or will be. */
    int nextLength(long position, int wanted) {
        for (Piece piece : pieces) {
            if (piece.start <= position && position < piece.end) {
                return (int) (piece.end - position);
            }
        }
        return (int) Math.min(Math.max(wanted, FIRST_BYTES), PIECE_BYTES - position % PIECE_BYTES);
    }

    /** As {@link PieceReader#read}. What was fetched under another stamp is dropped. */
    CompletableFuture<ByteBuf> read(View view, HeldInode file, long position, int length) {
        long currentStamp = file.stamp();
        boolean fetched = !pieces.isEmpty() && pieces.getFirst().start <= position && position < pieces.getLast().end;
        boolean inOrder = fetched || position == expected;
        if (!fetched || currentStamp != stamp) {
            drop();
        }
        reach = inOrder && currentStamp == stamp ? Math.min(MAX_BYTES, Math.max(2 * reach, 2L * length)) : 0;
        stamp = currentStamp;
        expected = position + length;
        if (pieces.isEmpty() && (reach == 0 || expected == view.size() || budget.isSpent())) {
            return reader.read(view, position, length);
        }
        fetch(view, pieces.isEmpty() ? position : pieces.getLast().end, length);
        List<Piece> needed = pieces.stream()
                .filter(piece -> piece.end > position && piece.start < expected)
                .toList();
        needed.forEach(piece -> piece.users++);
        // A kernel's requests may arrive a little out of order, so the piece that this one starts in stays.
        while (pieces.getFirst().end <= position) {
            pieces.removeFirst().release();
        }
        return Futures.all(needed.stream().map(piece -> piece.data).toList())
                // A write may have landed between two of the pieces.
                .thenCompose(all -> needed.size() > 1 && file.stamp() != currentStamp
                        ? reader.read(view, position, length)
                        : CompletableFuture.completedFuture(Pieces.join(needed.stream()
                                .map(piece -> piece.slice(position, position + length))
                                .toList())))
                .whenComplete((data, thrown) -> {
                    needed.forEach(Piece::release);
                    if (thrown != null) {
                        drop();
                    }
                });
    }

    void drop() {
        pieces.forEach(Piece::release);
        pieces.clear();
    }

    private void fetch(View view, long from, int wanted) {
        long size = Math.max(FIRST_BYTES, Math.max(wanted, reach / 2));
        while (from < expected || (from < Math.min(view.size(), expected + reach - size / 2) && !budget.isSpent())) {
            long most = Math.min(Math.min(size, view.size() - from), PIECE_BYTES - from % PIECE_BYTES);
            int length = Extent.at(view.layout(), from, most).length();
            pieces.add(new Piece(from, length, reader.read(view, from, length)));
            from += length;
        }
    }

    private final class Piece {
        final long start;
        final long end;
        final CompletableFuture<ByteBuf> data;
        int users = 1;

        Piece(long start, int length, CompletableFuture<ByteBuf> data) {
            this.start = start;
            this.end = start + length;
            this.data = data;
            budget.take(length);
        }

        ByteBuf slice(long from, long to) {
            ByteBuf bytes = data.join();
            long first = Math.max(from, start);
            return bytes.retainedSlice(bytes.readerIndex() + (int) (first - start), (int) (Math.min(to, end) - first));
        }

        void release() {
            if (--users == 0) {
                budget.giveBack(end - start);
                Futures.when(data, ByteBuf::release, failure -> {});
            }
        }
    }
}
