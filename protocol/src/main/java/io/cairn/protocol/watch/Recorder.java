package io.cairn.protocol.watch;

import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.SlowOperation;
import io.cairn.protocol.wire.TraceStep;
import io.cairn.protocol.wire.TraceStep.Role;
import io.cairn.protocol.wire.TrafficSample;
import io.netty.util.concurrent.EventExecutor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Records the steps that one unit takes. All its state belongs to the unit's loop, so a step costs two readings of the
 * clock and a few stores. Those who watch get copies, which are made on the loop too.
 */
public final class Recorder {
    /** How long a step runs before it is called slow. */
    public static final Duration SLOW = Duration.ofSeconds(1);

    public static final int MAX_SLOW = 100;

    private static final long NOTABLE_NANOS = Duration.ofMillis(100).toNanos();

    private final String unit;
    private final EventExecutor loop;
    private final Span running = new Span(null, 0, Role.SHARD, "", "");
    private final StepRing ordinary = new StepRing(1 << 14);

    /** Those that are marked, failed or took long have a ring of their own, so that the others do not push them out. */
    private final StepRing notable = new StepRing(1 << 13);

    private final Delays delays = new Delays();
    private Tally tally = new Tally();
    private volatile boolean closed;

    /** What has happened since the last harvest. The steps are decoded by whichever thread asks for them. */
    public record Harvest(
            TrafficSample traffic,
            List<SlowOperation> slow,
            int ordinarySteps,
            int notableSteps,
            Supplier<List<TraceStep>> steps) {}

    public Recorder(String unit, EventExecutor loop) {
        this.unit = unit;
        this.loop = loop;
    }

    /** Call it on the loop. The texts are kept as they are, so they should be constants or long-lived. */
    public Span begin(long id, Role role, String operation, String user) {
        Span span = new Span(this, id, role, operation, user);
        span.older = running.older;
        span.newer = running;
        running.older.newer = span;
        running.older = span;
        return span;
    }

    /** Says that the unit has stopped, and will not end the steps that it has begun. */
    public void close() {
        closed = true;
    }

    public boolean isClosed() {
        return closed || loop.isShuttingDown();
    }

    public String unit() {
        return unit;
    }

    /** Takes at most so many of the steps, the newest. It does not complete while the unit's thread is stuck. */
    public CompletableFuture<Harvest> harvest(int ordinaryLimit, int notableLimit) {
        return onLoop(() -> {
            StepRing some = ordinary.takeNew(ordinaryLimit);
            StepRing others = notable.takeNew(notableLimit);
            TrafficSample traffic = tally.sample();
            tally = new Tally();
            return new Harvest(traffic, slowOperations(), some.size(), others.size(), () -> decode(some, others));
        });
    }

    /** The steps of a request or a client that are still in memory, running ones too. */
    public CompletableFuture<List<TraceStep>> find(long wanted, int limit, Executor decoder) {
        LongPredicate matches = id -> TraceIds.matches(wanted, id);
        return onLoop(() -> {
                    StepRing some = ordinary.find(matches, limit);
                    StepRing others = notable.find(matches, limit);
                    List<TraceStep> unfinished = runningSpans()
                            .filter(span -> matches.test(span.id))
                            .limit(MAX_SLOW)
                            .map(span -> soFar(span, span.startedAt))
                            .toList();
                    return (Supplier<List<TraceStep>>)
                            () -> Stream.concat(decode(some, others).stream(), unfinished.stream())
                                    .toList();
                })
                .thenApplyAsync(Supplier::get, decoder);
    }

    void delay(Span span, Supplier<SlowOperation> obstacle) {
        delays.renew(span, obstacle);
    }

    @SuppressWarnings("ReferenceEquality") // A span that has ended points at itself.
    void end(Span span, ErrorCode refusal) {
        if (!loop.inEventLoop()) {
            loop.execute(() -> end(span, refusal));
            return;
        }
        if (span.newer == span) {
            return;
        }
        span.older.newer = span.newer;
        span.newer.older = span.older;
        span.newer = span;
        span.older = span;
        long nanos = System.nanoTime() - span.startedAt;
        boolean failed = isFailure(refusal);
        tally.add(span.role.getNumber(), nanos, refusal == ErrorCode.ERROR_CODE_UNSPECIFIED ? span.bytes : 0, failed);
        (failed || nanos >= NOTABLE_NANOS || TraceIds.isMarked(span.id) ? notable : ordinary).add(span, nanos, refusal);
        if (refusal != ErrorCode.WAITING && refusal != ErrorCode.EAGAIN) {
            delays.end(span);
        }
    }

    /** As opposed to a refusal that is the right answer, such as {@code ENOENT}. */
    private static boolean isFailure(ErrorCode code) {
        return code == ErrorCode.EIO
                || code == ErrorCode.UNAVAILABLE
                || code == ErrorCode.BAD_CHECKSUM
                || code == ErrorCode.INTERNAL;
    }

    private List<SlowOperation> slowOperations() {
        List<SlowOperation> slow = new ArrayList<>();
        for (Delays.Delay delay : delays.lasting(SLOW.toNanos(), MAX_SLOW)) {
            slow.add(delay.obstacle().get().toBuilder()
                    .setStep(soFar(delay.latestTry(), delay.since()))
                    .build());
        }
        long now = System.nanoTime();
        runningSpans()
                .takeWhile(span -> now - span.startedAt >= SLOW.toNanos())
                .filter(span -> !delays.has(span))
                .limit(MAX_SLOW)
                .forEach(span -> slow.add(SlowOperation.newBuilder()
                        .setStep(soFar(span, span.startedAt))
                        .setGroup(span.group)
                        .build()));
        return slow;
    }

    /** The oldest first. */
    @SuppressWarnings("ReferenceEquality") // The ring ends where it began.
    private Stream<Span> runningSpans() {
        return Stream.iterate(running.newer, span -> span != running, span -> span.newer);
    }

    private TraceStep soFar(Span span, long since) {
        StepRing one = new StepRing(1);
        one.add(span, System.nanoTime() - since, ErrorCode.ERROR_CODE_UNSPECIFIED);
        return one.steps(unit).get(0).toBuilder().setRunning(true).build();
    }

    private List<TraceStep> decode(StepRing some, StepRing others) {
        return Stream.concat(some.steps(unit).stream(), others.steps(unit).stream())
                .toList();
    }

    private <T> CompletableFuture<T> onLoop(Supplier<T> task) {
        try {
            return CompletableFuture.supplyAsync(task, loop);
        } catch (RejectedExecutionException stopped) {
            return CompletableFuture.failedFuture(stopped);
        }
    }
}
