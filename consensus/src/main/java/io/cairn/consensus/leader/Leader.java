package io.cairn.consensus.leader;

import io.cairn.consensus.Leadership;
import io.cairn.consensus.Outcome;
import io.cairn.consensus.Transaction;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One term of leadership. One batch at a time is in the log, and transactions that arrive meanwhile share the next. So
 * a batch is never appended unless all that it was decided on is committed.
 *
 * <p>Each committed batch renews the lease, from the time at which it was proposed. An idle leader lets the lease lapse
 * and renews it with an empty batch when it is next read.
 */
public final class Leader implements Leadership {
    /** How long after proposing a batch that then commits the leader may answer reads alone. */
    public static final Duration LEASE = Duration.ofSeconds(1);

    private static final long LEASE_NANOS = LEASE.toNanos();
    private static final long CACHE_BYTES = 64 << 20;
    private static final long CONGESTED_BYTES = 8 << 20;
    private static final int CONGESTED_CALLBACKS = 1 << 16;

    private final long term;
    private final LeaderState state;
    private final Log log;
    private final Executor executor;
    private final LongSupplier nanoClock;

    private final Deque<Batch> queued = new ArrayDeque<>();
    private @Nullable Batch proposed;
    private @Nullable Batch lastCommitted;
    private long lastSequence;
    private long proposedAt;
    private long leaseEnd;
    private long version;
    private long waitingBytes;
    private int waitingCallbacks;
    private boolean deposed;

    /** The store must hold every earlier entry, and no other member's lease may still run. */
    public Leader(long term, Store store, Log log, Executor executor, LongSupplier nanoClock) {
        this(term, store, log, executor, nanoClock, bytes -> bytes);
    }

    /** As the other, with a cache that is only a share of the usual. The share may change. */
    public Leader(long term, Store store, Log log, Executor executor, LongSupplier nanoClock, LongUnaryOperator share) {
        this.term = term;
        this.state = new LeaderState(store, () -> share.applyAsLong(CACHE_BYTES));
        this.log = log;
        this.executor = executor;
        this.nanoClock = nanoClock;
        this.leaseEnd = nanoClock.getAsLong();
    }

    @Override
    public long term() {
        return term;
    }

    @Override
    public Transaction begin() {
        return new BufferedTransaction(state, version);
    }

    @Override
    public void commit(Transaction transaction, Consumer<Outcome> callback) {
        if (deposed || !(transaction instanceof BufferedTransaction decided) || !decided.belongsTo(state)) {
            callback.accept(Outcome.LEADERSHIP_LOST);
        } else if (decided.writes().isEmpty()) {
            commitRead(decided.latestBatchRead(), callback);
        } else {
            commitWrite(decided, callback);
        }
    }

    @Override
    public boolean isCongested() {
        return waitingBytes >= CONGESTED_BYTES || waitingCallbacks >= CONGESTED_CALLBACKS;
    }

    /**
     * Reports that the batch in the log is committed. It need not have reached the store, but the one before it must
     * have.
     */
    public void committed() {
        Batch batch = proposed;
        if (batch == null) {
            return;
        }
        Batch stored = lastCommitted;
        proposed = null;
        lastCommitted = batch;
        leaseEnd = proposedAt + LEASE_NANOS;
        waitingBytes -= batch.bytes();
        waitingCallbacks -= batch.waiting();
        batch.finish(Outcome.COMMITTED);
        propose();
        if (stored != null) {
            stored.writes().forEach(state::stored);
        }
    }

    /** Ends the leadership and its lease, and tells everybody who waits. */
    public void depose() {
        deposed = true;
        if (proposed != null) {
            queued.addFirst(proposed);
            proposed = null;
        }
        while (!queued.isEmpty()) {
            queued.removeFirst().finish(Outcome.LEADERSHIP_LOST);
        }
    }

    private void commitWrite(BufferedTransaction transaction, Consumer<Outcome> callback) {
        if (transaction.version() != version) {
            throw new IllegalStateException("another transaction has written since this one began");
        }
        long size = Changes.sizeOf(transaction.writes());
        if (size > Transaction.MAX_BYTES) {
            throw new IllegalArgumentException(
                    "a transaction may write " + Transaction.MAX_BYTES + " bytes, not " + size);
        }
        version++;
        Batch batch = batchWithRoomFor(size);
        batch.add(transaction.writes(), size);
        state.inFlight().putAll(transaction.writes());
        waitingBytes += size;
        await(batch, callback);
    }

    private void commitRead(long latestBatchRead, Consumer<Outcome> callback) {
        long now = nanoClock.getAsLong();
        long committedSequence = lastCommitted == null ? 0 : lastCommitted.sequence();
        if (latestBatchRead <= committedSequence && now - leaseEnd < 0) {
            if (leaseEnd - now < LEASE_NANOS / 2 && proposed == null && queued.isEmpty()) {
                batchWithRoomFor(0);
                executor.execute(this::propose);
            }
            callback.accept(Outcome.COMMITTED);
        } else if (proposed != null && latestBatchRead <= proposed.sequence() && now - proposedAt < LEASE_NANOS) {
            await(proposed, callback);
        } else {
            await(batchWithRoomFor(0), callback);
        }
    }

    private Batch batchWithRoomFor(long size) {
        if (queued.isEmpty() || queued.getLast().bytes() + size > Transaction.MAX_BYTES) {
            queued.addLast(new Batch(++lastSequence));
        }
        return queued.getLast();
    }

    private void await(Batch batch, Consumer<Outcome> callback) {
        batch.await(callback);
        waitingCallbacks++;
        if (proposed == null && batch.waiting() == 1) {
            // As a task of its own, so that the requests which the executor already has at hand share the entry.
            executor.execute(this::propose);
        }
    }

    private void propose() {
        if (proposed == null && !queued.isEmpty()) {
            Batch batch = queued.removeFirst();
            proposed = batch;
            proposedAt = nanoClock.getAsLong();
            log.append(Changes.encode(batch.writes()));
        }
    }
}
