package io.cairn.client.cluster;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.transport.EventLoops;
import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The one thread that owns a client's connections and routing state. */
public final class ClientLoop {
    private static final ThreadLocal<Boolean> CURRENT = ThreadLocal.withInitial(() -> false);

    final EventLoop events = EventLoops.start("cairn-client");

    ClientLoop() {
        events.execute(() -> CURRENT.set(true));
    }

    /** Whether this thread is some client's loop, and so must never wait. */
    public static boolean isCurrent() {
        return CURRENT.get();
    }

    static CairnException closed() {
        return new CairnException(Dialer.CLOSED);
    }

    /** Starts a piece of work on the loop. */
    public <T extends @Nullable Object> CompletableFuture<T> submit(Supplier<CompletableFuture<T>> work) {
        if (events.inEventLoop()) {
            return start(work);
        }
        CompletableFuture<T> result = new CompletableFuture<>();
        try {
            events.execute(() -> Futures.forward(start(work), result));
        } catch (RejectedExecutionException stopped) {
            result.completeExceptionally(closed());
        }
        return result;
    }

    Future<?> after(Duration delay, Runnable task) {
        return events.schedule(task, delay.toNanos(), TimeUnit.NANOSECONDS);
    }

    /** Repeats a task until the loop stops. */
    @SuppressWarnings("FutureReturnValueIgnored") // Never cancelled.
    void every(Duration period, Runnable task) {
        events.scheduleWithFixedDelay(task, period.toNanos(), period.toNanos(), TimeUnit.NANOSECONDS);
    }

    /** A bug must fail the caller, who would otherwise wait for ever. */
    static <T extends @Nullable Object> CompletableFuture<T> start(Supplier<CompletableFuture<T>> work) {
        try {
            return work.get();
        } catch (RuntimeException | OutOfMemoryError bug) {
            return CompletableFuture.failedFuture(bug);
        }
    }
}
