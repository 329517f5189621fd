package io.cairn.client.behind;

import io.cairn.client.capability.HeldInode;
import io.cairn.client.capability.Holder;
import io.cairn.client.cluster.Backend;
import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.Session;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.Batch;
import io.cairn.protocol.wire.BatchStep;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Interest;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Commits changes in their order, in rounds: the data of a round's files, and then one batch to one shard. Only one
 * round is under way, so whatever happens, what is committed is a prefix. A failure ends all that is queued.
 */
final class ChangeQueue {
    static final int MAX_BATCH = 256;

    private static final int MAX_CHANGES = 2048;
    private static final long MAX_BYTES = 64 << 20;

    /** A round costs the cluster about as much as twenty files do, so one that is not full waits this long for more. */
    private static final long LINGER_NANOS = Duration.ofMillis(100).toNanos();

    private static final Duration GLANCE = Duration.ofMillis(20);

    /** A file that is open for longer is committed with what it has, so that the changes after it can be. */
    private static final long PATIENCE_NANOS = Duration.ofMillis(300).toNanos();

    private static final long MAX_LAG_NANOS = Duration.ofMillis(500).toNanos();

    private final Holder holder;
    private final Backend backend;
    private final LongConsumer onEnded;
    private final Consumer<Loss> onLoss;
    private final Deque<Change> changes = new ArrayDeque<>();
    private final NavigableMap<Long, CompletableFuture<Void>> waiters = new TreeMap<>();
    private long ended;
    private long hurried;
    private long bytes;

    /** Halved at each refusal, until the one change that is refused stands alone. */
    private int batchLimit = MAX_BATCH;

    private boolean busy;
    private boolean timing;

    /** @param onEnded is told up to which number the changes are committed or lost, before anybody who waits */
    ChangeQueue(Holder holder, LongConsumer onEnded, Consumer<Loss> onLoss) {
        this.holder = holder;
        this.backend = holder.backend();
        this.onEnded = onEnded;
        this.onLoss = onLoss;
    }

    /** The number of the newest change. */
    long last() {
        return ended + changes.size();
    }

    boolean hasEnded(long number) {
        return number <= ended;
    }

    /** Gives the change's number. Nothing is sent before this returns. */
    long add(Session session, BatchStep.Builder step, Loss.Item description, @Nullable NewFile file) {
        changes.add(new Change(last() + 1, backend.nanoTime(), session, step, description, file));
        startTimer();
        return last();
    }

    /** Counts a queued file that has been closed. */
    void closed(NewFile file) {
        bytes += file.bytes();
    }

    /** Completes when a change may be added. */
    CompletableFuture<Void> room() {
        boolean full = changes.size() >= MAX_CHANGES
                || bytes >= MAX_BYTES
                || (!changes.isEmpty() && backend.nanoTime() - changes.element().madeAt() > MAX_LAG_NANOS);
        return full ? flush(ended + 1).thenCompose(flushed -> room()) : Futures.done();
    }

    /** Commits the changes up to this one now. Fails if they are lost in the course of that. */
    CompletableFuture<Void> flush(long number) {
        CompletableFuture<Void> committed = committed(number);
        if (!committed.isDone()) {
            hurried = Math.max(hurried, number);
            advance();
        }
        return committed;
    }

    /** As {@link #flush}, but in their own time. */
    CompletableFuture<Void> committed(long number) {
        return hasEnded(number) ? Futures.done() : waiters.computeIfAbsent(number, same -> new CompletableFuture<>());
    }

    private void startTimer() {
        if (!timing && !busy) {
            timing = true;
            Futures.after(backend.delay(GLANCE), () -> {
                timing = false;
                advance();
            });
        }
    }

    private void advance() {
        if (busy || changes.isEmpty()) {
            return;
        }
        List<Change> round = due();
        if (round.isEmpty()) {
            startTimer();
            return;
        }
        busy = true;
        List<CompletableFuture<?>> prepared = new ArrayList<>();
        round.forEach(change -> prepared.add(change.prepare()));
        Futures.after(Futures.all(prepared), () -> {
            int ready = 0;
            while (ready < round.size() && !prepared.get(ready).isCompletedExceptionally()) {
                ready++;
            }
            if (ready > 0) {
                send(round.subList(0, ready));
            } else {
                Futures.when(prepared.get(0), never -> {}, failure -> loseAll(failure, 0));
            }
        });
    }

    private List<Change> due() {
        long now = backend.nanoTime();
        Change first = changes.element();
        List<Change> round = new ArrayList<>();
        if (first.number() > hurried && changes.size() < batchLimit && now - first.madeAt() < LINGER_NANOS) {
            return round;
        }
        for (Change change : changes) {
            boolean mayWait = change.number() > hurried && now - change.madeAt() < PATIENCE_NANOS;
            if (round.size() == batchLimit
                    || !change.session().equals(first.session())
                    || (mayWait && change.isUnfinished())) {
                break;
            }
            round.add(change);
        }
        return round;
    }

    private void send(List<Change> round) {
        Batch.Builder batch = Batch.newBuilder();
        round.forEach(change -> batch.addSteps(change.step()));
        MetadataRequest.Builder request =
                MetadataRequest.newBuilder().setBatch(batch).setWant(Interest.INTEREST_CACHE);
        Futures.when(holder.change(round.get(0).session(), request), this::answered, failure -> {
            if (failure.code() == ErrorCode.UNAVAILABLE || failure.code() == ErrorCode.FORGOTTEN) {
                loseAll(failure, round.size());
            } else if (round.size() == 1) {
                loseAll(failure, 0);
            } else {
                batchLimit = round.size() / 2;
                endRound();
            }
        });
    }

    private void answered(MetadataReply reply) {
        List<Change> taken = take(reply.getStepsCount());
        for (int i = 0; i < taken.size(); i++) {
            NewFile file = taken.get(i).file();
            if (file != null) {
                HeldInode held = holder.find(file.inode);
                if (held != null) {
                    held.learn(reply.getSteps(i));
                }
                file.committed(reply.getSteps(i));
            }
        }
        takeWaiters().forEach(waiter -> waiter.complete(null));
        endRound();
    }

    private void loseAll(CairnException cause, int doubtful) {
        List<Change> lost = take(changes.size());
        List<CompletableFuture<Void>> waiting = takeWaiters();
        onLoss.accept(new Loss(cause, lost.stream().map(Change::description).toList(), doubtful));
        CairnException failure = Losses.failureFor(cause);
        for (Change change : lost) {
            NewFile file = change.file();
            if (file != null) {
                file.abandon(failure);
            }
        }
        waiting.forEach(waiter -> waiter.completeExceptionally(failure));
        endRound();
    }

    private List<Change> take(int count) {
        List<Change> taken = new ArrayList<>();
        while (taken.size() < count) {
            Change change = changes.remove();
            NewFile file = change.file();
            bytes -= file == null ? 0 : file.bytes();
            taken.add(change);
        }
        ended += count;
        if (changes.isEmpty()) {
            batchLimit = MAX_BATCH;
        }
        onEnded.accept(ended);
        return taken;
    }

    private List<CompletableFuture<Void>> takeWaiters() {
        NavigableMap<Long, CompletableFuture<Void>> over = waiters.headMap(ended, true);
        List<CompletableFuture<Void>> taken = List.copyOf(over.values());
        over.clear();
        return taken;
    }

    private void endRound() {
        busy = false;
        advance();
    }
}
