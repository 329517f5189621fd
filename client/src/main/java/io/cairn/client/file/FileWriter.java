package io.cairn.client.file;

import static io.cairn.protocol.wire.Claim.CLAIM_BUFFER;
import static io.cairn.protocol.wire.Claim.CLAIM_NONE;
import static io.cairn.protocol.wire.Claim.CLAIM_WRITE;

import io.cairn.client.capability.HeldInode;
import io.cairn.client.capability.Holder;
import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.Session;
import io.cairn.client.cluster.Turns;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.Acquire;
import io.cairn.protocol.wire.Claim;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Interest;
import io.cairn.protocol.wire.MetadataReply;
import io.netty.buffer.ByteBuf;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes one file for all of a client's handles, and decides when to claim and to commit. Jobs take turns. A write
 * is always buffered; if the file is shared it is then synced before it returns, so concurrent writes share their commits.
 */
final class FileWriter {
    private static final long QUIET_NANOS = Duration.ofSeconds(1).toNanos();
    /** How long busy writes stay uncommitted, and how long an unused claim is kept. */
    private static final long PATIENCE_NANOS = Duration.ofSeconds(5).toNanos();

    final FileClaim claim;
    final Unsynced unsynced;
    private final Holder holder;
    private final HeldInode held;
    private final ReadGate gate;
    private final Tickets tickets;
    private final Turns turns = new Turns();
    private long settledAt;
    private CompletableFuture<Void> yielded = Futures.done();

    FileWriter(Holder holder, HeldInode held, ReadGate gate, Tickets tickets, Budget budget) {
        this.holder = holder;
        this.held = held;
        this.gate = gate;
        this.tickets = tickets;
        claim = new FileClaim(holder, held);
        unsynced = new Unsynced(holder.backend(), claim, tickets, budget, () -> Futures.background(confess()));
        settledAt = holder.backend().nanoTime();
    }

    boolean isIdle() {
        return turns.isIdle();
    }

    CompletableFuture<Void> idle() {
        return turns.idle();
    }

    /** Whether a job waits for its turn. */
    boolean isWanted() {
        return turns.hasWaiting();
    }

    boolean isAtRest() {
        return turns.isIdle() && claim.claim() == CLAIM_NONE && !claim.isTainted();
    }

    /** Whether all that was written is committed. */
    boolean isClean() {
        return turns.isIdle() && !claim.needsCommit();
    }

    /** Whether this client's own readers must be shown what is not committed. */
    boolean isAhead() {
        return claim.claim() == CLAIM_BUFFER || (unsynced.isOwed() && claim.claim() != CLAIM_NONE);
    }

    /** Incomplete while the claim is being lowered, and no CACHE would tell of others who write before the reply. */
    CompletableFuture<Void> yielded() {
        return held.has(Interest.INTEREST_CACHE) ? Futures.done() : yielded;
    }

    <T extends @Nullable Object> CompletableFuture<T> inTurn(Supplier<CompletableFuture<T>> job) {
        return turns.take(() -> claim.isFenced()
                ? Futures.ended(unsynced.lose(Ticket.fenced())).thenCompose(lost -> job.get())
                : job.get());
    }

    /** Reads the data before it completes, or retains it. */
    CompletableFuture<Void> write(Ticket ticket, long position, ByteBuf data) {
        long end = position + data.readableBytes();
        return inTurn(() -> ticket.check()
                        .thenCompose(usable -> obtain(CLAIM_WRITE, position))
                        .thenCompose(claimed -> ticket.lazy || isOneStep(position, end)
                                ? Futures.done()
                                : obtain(CLAIM_BUFFER, position))
                        .thenCompose(claimed -> ticket.check())
                        .thenCompose(usable -> add(position, data)))
                .thenCompose(
                        added -> ticket.lazy || claim.claim() == CLAIM_BUFFER ? unsynced.owe() : sync(unsynced.mark()));
    }

    /** Makes the writes that have returned durable. */
    CompletableFuture<Void> sync(Ticket ticket) {
        return ticket.check()
                .thenCompose(usable -> unsynced.isSynced(unsynced.mark()) && claim.birth() == null
                        ? Futures.done()
                        : sync(unsynced.mark()));
    }

    /** Makes the marked writes durable. */
    CompletableFuture<Void> sync(Unsynced.Mark mark) {
        return inTurn(() -> {
            CairnException loss = unsynced.lossSince(mark);
            if (loss != null) {
                return CompletableFuture.failedFuture(loss);
            }
            if (claim.birth() != null) {
                // Most files are synced once, and then need no claim.
                return holder.leased(held.number).thenCompose(leased -> settle(CLAIM_NONE));
            }
            if (unsynced.isSynced(mark)) {
                return Futures.done();
            }
            return unsynced.drain()
                    .thenCompose(drained ->
                            claim.isRecoverable() ? Futures.done() : unsynced.orLose(claim.commit(null, true)))
                    .thenRun(unsynced::allSynced);
        });
    }

    /** Syncs, and gives the claim back if no other handle writes. */
    CompletableFuture<Void> flush(Ticket ticket) {
        if (tickets.areSeveral()) {
            return sync(ticket);
        }
        boolean clean = isClean();
        CompletableFuture<Void> settled = inTurn(() -> settle(CLAIM_NONE));
        return clean ? ticket.check() : settled.thenCompose(done -> ticket.check());
    }

    /** Commits everything, and keeps the claim. */
    CompletableFuture<Void> commit() {
        return inTurn(() -> settle(null));
    }

    /** Sends what is buffered, so that it can be read from the objects. */
    CompletableFuture<Void> drain() {
        return Futures.ended(inTurn(unsynced::drain));
    }

    /** Completes once the shard knows of any loss. */
    CompletableFuture<Void> confess() {
        return claim.isTainted() ? inTurn(claim::confess) : Futures.done();
    }

    /** Commits the file and gives back the claim, or drops the file if nobody has seen it. */
    CompletableFuture<Void> finish() {
        return inTurn(() -> claim.isHidden()
                        ? Futures.ended(unsynced.lose(new CairnException(ErrorCode.EBADF, "the file was abandoned")))
                        : settle(CLAIM_NONE))
                .thenCompose(settled -> confess());
    }

    /** Takes on the claim that came with a create. If another opening may have changed it since, it is taken anew. */
    void inherit(MetadataReply created) {
        Session session = holder.sessionOf(created);
        if (session != null && isAtRest() && !created.getReplayed()) {
            claim.adopt(session, created);
        } else {
            Futures.background(inTurn(() -> obtain(CLAIM_WRITE, 0)));
        }
    }

    void recall(Claim keep) {
        Futures.background(inTurn(() -> {
            if (claim.claim() == CLAIM_NONE || claim.claim() == keep) {
                return claim.confess();
            }
            return settle(claim.claim() == CLAIM_BUFFER && keep == CLAIM_WRITE ? CLAIM_WRITE : CLAIM_NONE);
        }));
    }

    void fence() {
        // A new file may belong to the next session already.
        if (claim.claim() == CLAIM_NONE) {
            tickets.fail(Ticket.fenced());
            Futures.background(inTurn(Futures::done));
        }
    }

    void tick() {
        if (!turns.isIdle()) {
            return;
        }
        long now = holder.backend().nanoTime();
        long quiet = now - unsynced.writtenAt();
        if (claim.isTainted()) {
            Futures.background(confess());
        } else if (claim.isHidden()) {
            Futures.background(quiet > QUIET_NANOS ? drain() : Futures.done());
        } else if (claim.needsCommit() && (quiet > QUIET_NANOS || now - settledAt > PATIENCE_NANOS)) {
            Futures.background(commit());
        } else if (claim.claim() != CLAIM_NONE && quiet > PATIENCE_NANOS) {
            Futures.background(inTurn(() -> settle(CLAIM_NONE)));
        }
    }

    // ---- Within a turn ----

    /** Takes at least this claim, for a write at a position or, if that is negative, at the end. */
    CompletableFuture<Void> obtain(Claim need, long position) {
        return (claim.isHidden() ? Futures.done() : holder.leasedToWrite(held.number)).thenCompose(leased -> {
            if (claim.isFenced()) {
                return unsynced.lose(Ticket.fenced());
            }
            if (claim.claim() == CLAIM_BUFFER || claim.claim() == need) {
                return Futures.done();
            }
            Acquire.Builder acquire = Acquire.newBuilder()
                    .setNeed(need)
                    .setWantBuffer(true)
                    .setPosition(Math.max(0, position))
                    .setAtEnd(position < 0);
            return settle(CLAIM_NONE)
                    .thenCompose(settled -> claim.confess())
                    .thenCompose(confessed -> claim.acquire(acquire))
                    .thenRun(() -> {
                        unsynced.expectWrites();
                        settledAt = holder.backend().nanoTime();
                    });
        });
    }

    /** Reads the data into the buffer. */
    CompletableFuture<Void> add(long position, ByteBuf data) {
        long end = position + data.readableBytes();
        return (claim.breaksTail(position, end) ? settle(null) : Futures.done())
                .thenCompose(settled -> claim.makeRoom(end, 0))
                .thenCompose(allowed -> gate.closedFor(() -> unsynced.add(position, data)));
    }

    /** @param keep the claim to come down to, or null to keep the best that can be had */
    CompletableFuture<Void> settle(@Nullable Claim keep) {
        if (claim.claim() == CLAIM_NONE) {
            return Futures.done();
        }
        Supplier<CompletableFuture<Void>> record = () -> {
            if (claim.needsCommit() || (keep == null && claim.isRecoverable())) {
                return claim.commit(keep, false);
            }
            return keep == null ? Futures.done() : claim.surrender(keep);
        };
        return unsynced.drain()
                .thenCompose(
                        drained -> keep == null ? unsynced.orLose(record.get()) : gate.closedFor(() -> yieldBy(record)))
                .thenRun(() -> {
                    unsynced.allSynced();
                    settledAt = holder.backend().nanoTime();
                });
    }

    private CompletableFuture<Void> yieldBy(Supplier<CompletableFuture<Void>> request) {
        if (!held.has(Interest.INTEREST_CACHE)) {
            held.dropData();
        }
        CompletableFuture<Void> lowered = unsynced.orLose(request.get());
        yielded = Futures.ended(lowered);
        return yielded.thenCompose(ended -> lowered);
    }

    /** A write across the file's end takes two steps: readers see its first bytes at once, and the rest at the commit. */
    private boolean isOneStep(long position, long end) {
        return end <= Pieces.endOf(claim.content().getLayout(), position)
                && (end <= claim.size() || position >= claim.size());
    }
}
