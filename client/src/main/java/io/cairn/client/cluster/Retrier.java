package io.cairn.client.cluster;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.watch.TraceIds;
import io.cairn.protocol.wire.ErrorCode;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Repeats an attempt that met a passing failure, until the client's time-out. A new map ends every pause early. */
final class Retrier {
    private static final long LONGEST_PAUSE_MILLIS = 100;
    /** The first retries usually follow a hint or go to another node, so nothing is gained by waiting. */
    private static final int IMMEDIATE_RETRIES = 2;

    private final ClientLoop loop;
    private final MapCache maps;
    private final Duration timeout;
    final TraceIds traceIds = new TraceIds();

    private final Set<Job<?>> paused = new LinkedHashSet<>();
    private boolean closed;

    /** What a request waits for, and whether giving up leaves its outcome unknown. */
    record Goal(String waitingFor, boolean changes) {
        /** For what is asked of a node itself, which leaves no trace. */
        static final Goal ANY_NODE = new Goal("any node of the cluster", false);
    }

    /** One try: its number, from 1, the time that is left for all tries, and the id that nodes log them by. */
    record Attempt(int number, long nanosLeft, long trace) {
        Duration atMost(Duration limit) {
            return nanosLeft < limit.toNanos() ? Duration.ofNanos(nanosLeft) : limit;
        }
    }

    Retrier(ClientLoop loop, MapCache maps, Duration timeout) {
        this.loop = loop;
        this.maps = maps;
        this.timeout = timeout;
        maps.onChange(this::resumeAll);
    }

    static boolean isPassing(CairnException failure) {
        return switch (failure.code()) {
            case UNAVAILABLE, NOT_LEADER, STALE_MAP, BAD_CHECKSUM, WAITING, STALE_TOKEN -> true;
            default -> false;
        };
    }

    <T> CompletableFuture<T> run(Goal goal, Function<Attempt, CompletableFuture<T>> attempt) {
        Job<T> job = new Job<>(goal, attempt);
        job.attempt();
        return job.result;
    }

    void close() {
        closed = true;
        resumeAll();
    }

    private void resumeAll() {
        List.copyOf(paused).forEach(Job::resume);
    }

    private final class Job<T> {
        private final Goal goal;
        private final Function<Attempt, CompletableFuture<T>> work;
        private final CompletableFuture<T> result = new CompletableFuture<>();
        private final long deadline = System.nanoTime() + timeout.toNanos();
        private final long trace = traceIds.next();
        private int attempts;
        private @Nullable Future<?> timer;

        Job(Goal goal, Function<Attempt, CompletableFuture<T>> work) {
            this.goal = goal;
            this.work = work;
        }

        void attempt() {
            if (closed) {
                result.completeExceptionally(ClientLoop.closed());
                return;
            }
            Attempt next = new Attempt(++attempts, deadline - System.nanoTime(), trace);
            Futures.when(ClientLoop.start(() -> work.apply(next)), result::complete, this::failed);
        }

        void resume() {
            if (paused.remove(this) && timer != null) {
                timer.cancel(false);
                attempt();
            }
        }

        private void failed(CairnException failure) {
            if (closed || !isPassing(failure)) {
                boolean puzzling = failure.code() == ErrorCode.EIO || failure.code() == ErrorCode.INTERNAL;
                result.completeExceptionally(puzzling ? withId(failure) : failure);
            } else if (System.nanoTime() - deadline >= 0) {
                result.completeExceptionally(withId(gaveUp(failure)));
            } else if (failure.code() == ErrorCode.WAITING) {
                attempt();
            } else {
                if (failure.code() != ErrorCode.NOT_LEADER || attempts > IMMEDIATE_RETRIES) {
                    maps.refresh();
                }
                long millis = attempts <= IMMEDIATE_RETRIES ? 0 : 1L << Math.min(attempts - IMMEDIATE_RETRIES, 10);
                paused.add(this);
                timer = loop.after(Duration.ofMillis(Math.min(millis, LONGEST_PAUSE_MILLIS)), this::resume);
            }
        }

        private CairnException withId(CairnException failure) {
            if (goal.equals(Goal.ANY_NODE)) {
                return failure;
            }
            String message = failure.getMessage() + " (request " + TraceIds.format(trace) + ")";
            CairnException named = new CairnException(failure.code(), message);
            named.initCause(failure.getCause());
            return named;
        }

        private CairnException gaveUp(CairnException last) {
            String seconds = BigDecimal.valueOf(timeout.toMillis(), 3)
                    .stripTrailingZeros()
                    .toPlainString();
            return new CairnException(
                    ErrorCode.UNAVAILABLE,
                    "gave up after %s s of waiting for %s (%s). %sRun 'cairn status' to see what is wrong."
                            .formatted(
                                    seconds,
                                    goal.waitingFor(),
                                    last.getMessage(),
                                    goal.changes() ? "The change may still take effect. " : ""));
        }
    }
}
