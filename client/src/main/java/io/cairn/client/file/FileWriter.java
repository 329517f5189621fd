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
import io.cairn.protocol.wire.Layout;
import io.cairn.protocol.wire.MetadataReply;
import io.netty.buffer.ByteBuf;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Changes one file's bytes for all of a client's handles. Jobs take turns. A write is always buffered; if the file is
 * shared it is then synced before it returns, so concurrent writes share their commits.
 */
final class FileWriter {
    private static final long QUIET_NANOS = Duration.ofSeconds(1).toNanos();
    /** How long busy writes stay uncommitted, and how long an unused claim is kept. */
    private static final long PATIENCE_NANOS = Duration.ofSeconds(5).toNanos();

    /** Names the writes up to one that has just been buffered. */
    record Mark(long writes, long losses) {}

    final FileClaim claim;
    private final Holder holder;
    private final HeldInode held;
    private final ReadGate gate;
    private final Budget budget;
    private final Turns turns = new Turns();
    private final Set<Ticket> tickets = new HashSet<>();
    private WriteBuffer buffer;
    private long writes;
    private long synced;
    private long losses;
    private @Nullable CairnException lastLoss;
    /** Whether a write has returned that is not durable. */
    private boolean owed;

    private long writtenAt;
    private long settledAt;

    private CompletableFuture<Void> yielded = Futures.done();

    FileWriter(Holder holder, HeldInode held, ReadGate gate, Budget budget) {
        this.holder = holder;
        this.held = held;
        this.gate = gate;
        this.budget = budget;
        claim = new FileClaim(holder, held);
        buffer = new WriteBuffer(claim, budget);
        writtenAt = holder.backend().nanoTime();
        settledAt = writtenAt;
    }

    void admit(Ticket ticket) {
        tickets.add(ticket);
    }

    void dismiss(Ticket ticket) {
        tickets.remove(ticket);
    }

    CompletableFuture<Void> checkTickets() {
        return Futures.all(tickets.stream().map(Ticket::check).toList());
    }

    boolean isIdle() {
        return turns.isIdle();
    }

    CompletableFuture<Void> idle() {
        return turns.idle();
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
        return claim.claim() == CLAIM_BUFFER || (owed && claim.claim() != CLAIM_NONE);
    }

    /** Incomplete while the claim is being lowered, and no CACHE would tell of others who write before the reply. */
    CompletableFuture<Void> yielded() {
        return held.has(Interest.INTEREST_CACHE) ? Futures.done() : yielded;
    }

    boolean isBuffering(long from, long to) {
        return buffer.overlaps(from, to);
    }

    <T extends @Nullable Object> CompletableFuture<T> inTurn(Supplier<CompletableFuture<T>> job) {
        return turns.take(() ->
                claim.isFenced() ? Futures.ended(lose(Ticket.fenced())).thenCompose(lost -> job.get()) : job.get());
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
                .thenCompose(added -> ticket.lazy || claim.claim() == CLAIM_BUFFER ? owe() : sync(mark()));
    }

    /** Makes the writes that have returned durable. */
    CompletableFuture<Void> sync(Ticket ticket) {
        return ticket.check()
                .thenCompose(usable -> synced == writes && claim.birth() == null ? Futures.done() : sync(mark()));
    }

    /** Syncs, and gives the claim back if no other handle writes. */
    CompletableFuture<Void> flush(Ticket ticket) {
        if (tickets.size() > 1) {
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
        return Futures.ended(inTurn(() -> orLose(buffer.drain())));
    }

    /** Completes once the shard knows of any loss. */
    CompletableFuture<Void> confess() {
        return claim.isTainted() ? inTurn(claim::confess) : Futures.done();
    }

    /** Commits the file and gives back the claim, or drops the file if nobody has seen it. */
    CompletableFuture<Void> finish() {
        return inTurn(() -> claim.isHidden()
                        ? Futures.ended(lose(new CairnException(ErrorCode.EBADF, "the file was abandoned")))
                        : settle(CLAIM_NONE))
                .thenCompose(settled -> confess());
    }

    CompletableFuture<Void> truncate(Ticket ticket, long size) {
        // Two writers that each waited for the other's claim would wait for ever.
        return inTurn(() -> settle(claim.claim() == CLAIM_BUFFER ? null : CLAIM_NONE)
                .thenCompose(settled -> claim.confess())
                .thenCompose(confessed -> resize(ticket, size)));
    }

    CompletableFuture<Void> extend(Ticket ticket, long size) {
        return inTurn(() -> obtain(CLAIM_BUFFER, 0)
                .thenCompose(claimed -> ticket.check())
                .thenCompose(usable -> size <= claim.size()
                        ? Futures.done()
                        : settle(null).thenCompose(settled -> resize(ticket, size))));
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
            refuseWrites();
            Futures.background(inTurn(Futures::done));
        }
    }

    /** For when a lock that may have guarded the file is lost. What was written until then is still committed. */
    void refuseWrites() {
        tickets.forEach(ticket -> ticket.fail(Ticket.fenced()));
    }

    void tick() {
        if (!turns.isIdle()) {
            return;
        }
        long now = holder.backend().nanoTime();
        if (claim.isTainted()) {
            Futures.background(confess());
        } else if (claim.isHidden()) {
            Futures.background(now - writtenAt > QUIET_NANOS ? drain() : Futures.done());
        } else if (claim.needsCommit() && (now - writtenAt > QUIET_NANOS || now - settledAt > PATIENCE_NANOS)) {
            Futures.background(commit());
        } else if (claim.claim() != CLAIM_NONE && now - writtenAt > PATIENCE_NANOS) {
            Futures.background(inTurn(() -> settle(CLAIM_NONE)));
        }
    }

    // ---- Within a turn ----

    /** Takes at least this claim, for a write at a position or, if that is negative, at the end. */
    CompletableFuture<Void> obtain(Claim need, long position) {
        return (claim.isHidden() ? Futures.done() : holder.leasedToWrite(held.number)).thenCompose(leased -> {
            if (claim.isFenced()) {
                return lose(Ticket.fenced());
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
                    .thenRun(() -> writtenAt = settledAt = holder.backend().nanoTime());
        });
    }

    /** Reads the data into the buffer. */
    CompletableFuture<Void> add(long position, ByteBuf data) {
        long end = position + data.readableBytes();
        return (claim.breaksTail(position, end) ? settle(null) : Futures.done())
                .thenCompose(settled -> claim.makeRoom(end, 0))
                .thenCompose(allowed -> gate.closedFor(() -> addWhole(position, data)));
    }

    Mark mark() {
        return new Mark(writes, losses);
    }

    /** Lets what was just added return before it is durable. */
    CompletableFuture<Void> owe() {
        owed = true;
        return Futures.done();
    }

    /** Notes bytes that went to the objects some other way. */
    void wrote(long end) {
        claim.wrote(end);
        writes++;
        writtenAt = holder.backend().nanoTime();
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
        return orLose(buffer.drain())
                .thenCompose(drained -> keep == null ? orLose(record.get()) : gate.closedFor(() -> yieldBy(record)))
                .thenRun(() -> {
                    allSynced();
                    settledAt = holder.backend().nanoTime();
                });
    }

    CompletableFuture<Void> orLose(CompletableFuture<Void> work) {
        return work.exceptionallyCompose(thrown -> lose(CairnException.from(thrown)));
    }

    CompletableFuture<Void> sync(Mark mark) {
        return inTurn(() -> {
            if (lastLoss != null && losses != mark.losses()) {
                return CompletableFuture.failedFuture(lastLoss);
            }
            if (claim.birth() != null) {
                // Most files are synced once, and then need no claim.
                return holder.leased(held.number).thenCompose(leased -> settle(CLAIM_NONE));
            }
            if (synced >= mark.writes()) {
                return Futures.done();
            }
            return orLose(buffer.drain()
                            .thenCompose(drained -> claim.isRecoverable() ? Futures.done() : claim.commit(null, true)))
                    .thenRun(this::allSynced);
        });
    }

    private CompletableFuture<Void> yieldBy(Supplier<CompletableFuture<Void>> request) {
        if (!held.has(Interest.INTEREST_CACHE)) {
            held.dropData();
        }
        CompletableFuture<Void> lowered = orLose(request.get());
        yielded = Futures.ended(lowered);
        return yielded.thenCompose(ended -> lowered);
    }

    /** A write across the file's end takes two steps: readers see its first bytes at once, and the rest at the commit. */
    private boolean isOneStep(long position, long end) {
        return end <= Pieces.endOf(claim.content().getLayout(), position)
                && (end <= claim.size() || position >= claim.size());
    }

    /** The size grows only at the end, so that no reader sees it half-way. */
    private CompletableFuture<Void> addWhole(long position, ByteBuf data) {
        long end = position + data.readableBytes();
        return addPieces(position, data).whenComplete((added, thrown) -> {
            long reached = end - data.readableBytes();
            if (reached > position && claim.claim() != CLAIM_NONE) {
                claim.wrote(reached);
            }
        });
    }

    private CompletableFuture<Void> addPieces(long position, ByteBuf data) {
        while (data.isReadable()) {
            long at = position;
            CompletableFuture<Void> ready = prepare(at).thenCompose(prepared -> orLose(buffer.room()));
            if (!ready.isDone() || ready.isCompletedExceptionally()) {
                return ready.thenCompose(room -> addPieces(addPiece(at, data), data));
            }
            position = addPiece(at, data);
        }
        return Futures.done();
    }

    /** Copying a shared object may be what shows that this client was fenced. Any other refusal loses nothing. */
    private CompletableFuture<Void> prepare(long position) {
        return claim.objects.prepare(position).exceptionallyCompose(thrown -> {
            CairnException failure = CairnException.from(thrown);
            return failure.code() == ErrorCode.STALE_ERA ? lose(failure) : CompletableFuture.failedFuture(failure);
        });
    }

    private long addPiece(long position, ByteBuf data) {
        Layout layout = claim.content().getLayout();
        int count = (int) Math.min(data.readableBytes(), Pieces.endOf(layout, position) - position);
        buffer.add(layout, position, data, count);
        wrote(claim.size());
        return position + count;
    }

    private CompletableFuture<Void> resize(Ticket ticket, long size) {
        return holder.leasedToWrite(held.number)
                .thenCompose(leased -> claim.truncate(ticket, size))
                .exceptionallyCompose(thrown -> {
                    CairnException failure = CairnException.from(thrown);
                    return failure.code() == ErrorCode.UNAVAILABLE
                            ? lose(failure)
                            : CompletableFuture.failedFuture(failure);
                });
    }

    private void allSynced() {
        synced = writes;
        owed = false;
    }

    /** Drops what was not committed, and fails whoever counted on it. */
    private CompletableFuture<Void> lose(CairnException cause) {
        boolean fenced = cause.code() == ErrorCode.FORGOTTEN || cause.code() == ErrorCode.STALE_ERA;
        CairnException failure = fenced ? Ticket.fenced() : cause;
        if (owed || fenced || claim.birth() != null) {
            tickets.forEach(ticket -> ticket.fail(failure));
        }
        return buffer.discard().thenCompose(discarded -> {
            losses++;
            lastLoss = failure;
            allSynced();
            buffer = new WriteBuffer(claim, budget);
            claim.taint();
            Futures.background(confess());
            return CompletableFuture.failedFuture(failure);
        });
    }
}
