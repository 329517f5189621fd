package io.cairn.client.file;

import static io.cairn.protocol.wire.Claim.CLAIM_NONE;

import io.cairn.client.cluster.Backend;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Layout;
import io.netty.buffer.ByteBuf;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A file's writes from when they are buffered until they are durable or lost. It is changed in its writer's turns. */
final class Unsynced {
    /** Names the writes up to one that has just been buffered. */
    record Mark(long writes, long losses) {}

    private final Backend backend;
    private final FileClaim claim;
    private final Tickets tickets;
    private final Budget budget;
    private final Runnable afterLoss;
    private WriteBuffer buffer;
    private long writes;
    private long synced;
    private long losses;
    private @Nullable CairnException lastLoss;
    private boolean owed;
    private long writtenAt;

    Unsynced(Backend backend, FileClaim claim, Tickets tickets, Budget budget, Runnable afterLoss) {
        this.backend = backend;
        this.claim = claim;
        this.tickets = tickets;
        this.budget = budget;
        this.afterLoss = afterLoss;
        buffer = new WriteBuffer(claim, budget);
        writtenAt = backend.nanoTime();
    }

    Mark mark() {
        return new Mark(writes, losses);
    }

    boolean isSynced(Mark mark) {
        return synced >= mark.writes();
    }

    /** Why the marked writes may be gone, or null if nothing has been lost since. */
    @Nullable
    CairnException lossSince(Mark mark) {
        return losses == mark.losses() ? null : lastLoss;
    }

    /** Whether a write has returned that is not durable. */
    boolean isOwed() {
        return owed;
    }

    boolean isBuffering(long from, long to) {
        return buffer.overlaps(from, to);
    }

    long writtenAt() {
        return writtenAt;
    }

    /** A claim that has just been taken is not idle, though nothing is written yet. */
    void expectWrites() {
        writtenAt = backend.nanoTime();
    }

    /** Reads the data into the buffer. The size grows only at the end, so that no reader sees it half-way. */
    CompletableFuture<Void> add(long position, ByteBuf data) {
        long end = position + data.readableBytes();
        return addPieces(position, data).whenComplete((added, thrown) -> {
            long reached = end - data.readableBytes();
            if (reached > position && claim.claim() != CLAIM_NONE) {
                claim.wrote(reached);
            }
        });
    }

    /** Notes bytes that went to the objects some other way. */
    void wrote(long end) {
        claim.wrote(end);
        writes++;
        writtenAt = backend.nanoTime();
    }

    /** Lets what was just added return before it is durable. */
    CompletableFuture<Void> owe() {
        owed = true;
        return Futures.done();
    }

    /** Completes when every byte is durable in its object. */
    CompletableFuture<Void> drain() {
        return orLose(buffer.drain());
    }

    void allSynced() {
        synced = writes;
        owed = false;
    }

    CompletableFuture<Void> orLose(CompletableFuture<Void> work) {
        return work.exceptionallyCompose(thrown -> lose(CairnException.from(thrown)));
    }

    /** Any other refusal loses nothing. */
    CompletableFuture<Void> orLoseOn(ErrorCode code, CompletableFuture<Void> work) {
        return work.exceptionallyCompose(thrown -> {
            CairnException failure = CairnException.from(thrown);
            return failure.code() == code ? lose(failure) : CompletableFuture.failedFuture(failure);
        });
    }

    /** Drops what was not committed, and fails whoever counted on it. */
    CompletableFuture<Void> lose(CairnException cause) {
        boolean fenced = cause.code() == ErrorCode.FORGOTTEN || cause.code() == ErrorCode.STALE_ERA;
        CairnException failure = fenced ? Ticket.fenced() : cause;
        if (owed || fenced || claim.birth() != null) {
            tickets.fail(failure);
        }
        return buffer.discard().thenCompose(discarded -> {
            losses++;
            lastLoss = failure;
            allSynced();
            buffer = new WriteBuffer(claim, budget);
            claim.taint();
            afterLoss.run();
            return CompletableFuture.failedFuture(failure);
        });
    }

    private CompletableFuture<Void> addPieces(long position, ByteBuf data) {
        while (data.isReadable()) {
            long at = position;
            // Copying a shared object may be what shows that this client was fenced.
            CompletableFuture<Void> ready = orLoseOn(ErrorCode.STALE_ERA, claim.objects.prepare(at))
                    .thenCompose(prepared -> orLose(buffer.room()));
            if (!ready.isDone() || ready.isCompletedExceptionally()) {
                return ready.thenCompose(room -> addPieces(addPiece(at, data), data));
            }
            position = addPiece(at, data);
        }
        return Futures.done();
    }

    private long addPiece(long position, ByteBuf data) {
        Layout layout = claim.content().getLayout();
        int count = (int) Math.min(data.readableBytes(), Pieces.endOf(layout, position) - position);
        buffer.add(layout, position, data, count);
        wrote(claim.size());
        return position + count;
    }
}
