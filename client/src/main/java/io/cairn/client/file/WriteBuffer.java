package io.cairn.client.file;

import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.Pace;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Layout;
import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A file's bytes on their way to its objects. Small writes gather into pieces, and many pieces are in flight at once.
 * After a failure nothing more is sent, and every wait fails.
 */
final class WriteBuffer {
    private static final int MAX_BYTES = 32 << 20;
    private static final int MAX_GATHERING = 128;
    private static final int MAX_SENDING = 256;

    /** Where the pieces go. */
    interface Sink {
        /** Takes over the data. */
        CompletableFuture<Void> store(long position, ByteBuf data);

        /** Pieces that reach past this position are stored one at a time. */
        long orderedFrom();

        /** Nobody sees bytes from this position on before a commit, even after a crash, so they may go in slices. */
        long hiddenFrom();

        Pace pace();
    }

    private record Waiter(BooleanSupplier until, CompletableFuture<Void> done) {}

    private final Sink sink;
    private final Budget budget;
    private final NavigableMap<Long, DirtyPiece> gathering = new TreeMap<>();
    private final Deque<DirtyPiece> queued = new ArrayDeque<>();
    private final List<DirtyPiece> flying = new ArrayList<>();
    private @Nullable Waiter waiter;
    private @Nullable CairnException failure;
    private long bytes;
    private long flyingBytes;

    WriteBuffer(Sink sink, Budget budget) {
        this.sink = sink;
        this.budget = budget;
    }

    boolean isEmpty() {
        return bytes == 0;
    }

    boolean overlaps(long from, long to) {
        if (bytes == 0) {
            return failure != null;
        }
        Map.Entry<Long, DirtyPiece> before = gathering.lowerEntry(to);
        return failure != null
                || (before != null && before.getValue().end() > from)
                || queued.stream().anyMatch(piece -> piece.overlaps(from, to))
                || flying.stream().anyMatch(piece -> piece.overlaps(from, to));
    }

    /** Reads bytes that lie within one piece. */
    void add(Layout layout, long position, ByteBuf data, int count) {
        long pieceEnd = Pieces.endOf(layout, position);
        Map.Entry<Long, DirtyPiece> before = gathering.floorEntry(position);
        boolean joins = before != null
                && before.getValue().end() >= position
                && Pieces.endOf(layout, before.getKey()) == pieceEnd;
        DirtyPiece piece = before != null && joins ? before.getValue() : new DirtyPiece(position);
        // Older bytes go first, and are then overwritten in the object.
        send(gathering.subMap(position, false, position + count, false));
        gathering.put(piece.start, piece);
        int grown = (int) Math.max(0, position + count - piece.end());
        piece.put(position, data, count);
        bytes += grown;
        budget.take(grown);
        if (gathering.size() > MAX_GATHERING) {
            send(gathering);
        } else if (piece.end() == pieceEnd) {
            send(gathering.subMap(piece.start, true, piece.start, true));
        }
    }

    /** Completes when more may be added. There is one wait at a time. */
    CompletableFuture<Void> room() {
        BooleanSupplier hasRoom = () -> bytes == 0
                || (bytes < MAX_BYTES
                        && queued.size() + flying.size() < MAX_SENDING
                        && (queued.isEmpty() || isWindowOpen())
                        && !budget.isSpent());
        if (!hasRoom.getAsBoolean() && (budget.isSpent() || flying.isEmpty())) {
            send(gathering);
        }
        return waitUntil(() -> hasRoom.getAsBoolean() || flying.isEmpty());
    }

    /** Completes when every byte is durable in its object. */
    CompletableFuture<Void> drain() {
        send(gathering);
        return waitUntil(() -> bytes == 0);
    }

    /** Drops what was not sent, and completes when the rest has ended. */
    CompletableFuture<Void> discard() {
        fail(new CairnException(ErrorCode.EBADF, "the bytes were discarded"));
        return Futures.ended(waitUntil(flying::isEmpty));
    }

    private void send(Map<Long, DirtyPiece> pieces) {
        queued.addAll(pieces.values());
        pieces.clear();
        launch();
    }

    private void launch() {
        while (failure == null && !queued.isEmpty() && isWindowOpen() && !mustWait(queued.element())) {
            DirtyPiece piece = takeNext();
            flying.add(piece);
            flyingBytes += piece.length();
            Futures.when(sink.store(piece.start, piece.seal()), stored -> landed(piece), refusal -> {
                fail(refusal);
                landed(piece);
            });
        }
    }

    private boolean isWindowOpen() {
        return sink.pace().admits(flying.size(), flyingBytes);
    }

    private DirtyPiece takeNext() {
        DirtyPiece piece = queued.remove();
        int sliceBytes = sink.pace().sliceBytes();
        if (piece.length() > sliceBytes && piece.start >= sink.hiddenFrom()) {
            queued.addFirst(piece.splitOff(sliceBytes - (int) (piece.start % sliceBytes)));
        }
        return piece;
    }

    /** Mutations in flight together may be applied in any order. */
    private boolean mustWait(DirtyPiece piece) {
        long orderedFrom = sink.orderedFrom();
        return flying.stream()
                .anyMatch(other -> other.overlaps(piece.start, piece.end())
                        || (other.end() > orderedFrom && piece.end() > orderedFrom));
    }

    private void landed(DirtyPiece piece) {
        flying.remove(piece);
        flyingBytes -= piece.length();
        forget(piece);
        launch();
        wake();
    }

    private void fail(CairnException cause) {
        if (failure == null) {
            failure = cause;
        }
        queued.addAll(gathering.values());
        gathering.clear();
        for (DirtyPiece piece = queued.poll(); piece != null; piece = queued.poll()) {
            piece.discard();
            forget(piece);
        }
    }

    private void forget(DirtyPiece piece) {
        bytes -= piece.length();
        budget.giveBack(piece.length());
    }

    private CompletableFuture<Void> waitUntil(BooleanSupplier condition) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        waiter = new Waiter(condition, done);
        wake();
        return done;
    }

    private void wake() {
        Waiter woken = waiter;
        if (woken != null && (failure == null ? woken.until().getAsBoolean() : flying.isEmpty())) {
            waiter = null;
            if (failure == null) {
                woken.done().complete(null);
            } else {
                woken.done().completeExceptionally(failure);
            }
        }
    }
}
