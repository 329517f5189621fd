package io.cairn.storage;

import static java.util.Objects.requireNonNull;

import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.transport.EventLoops;
import io.netty.channel.EventLoop;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An event loop and the connections that it makes. Tasks that come after it has stopped are dropped. */
final class Loop implements Executor, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Loop.class);

    final EventLoop events;
    final Dialer dialer;

    Loop(String name, Credential credential) {
        events = EventLoops.start(name);
        dialer = new Dialer(events, credential);
    }

    @Override
    public void execute(Runnable task) {
        try {
            events.execute(task);
        } catch (RejectedExecutionException stopped) {
            LOG.trace("Dropped a task while closing", stopped);
        }
    }

    /** Hands values to a receiver on the loop. One that is still waiting when the next comes is dropped. */
    <T> Consumer<T> latestOnly(Consumer<T> receiver) {
        AtomicReference<@Nullable T> waiting = new AtomicReference<>();
        return value -> {
            if (waiting.getAndSet(value) == null) {
                execute(() -> receiver.accept(requireNonNull(waiting.getAndSet(null))));
            }
        };
    }

    /** A task that throws is not repeated, so whatever it keeps alive is soon reported as down. */
    void repeat(long periodNanos, Runnable task) {
        events.scheduleWithFixedDelay(task, periodNanos, periodNanos, TimeUnit.NANOSECONDS)
                .addListener(ended -> {
                    if (!ended.isCancelled()) {
                        LOG.error("Storage has stopped on this thread. Restart the node.", ended.cause());
                    }
                });
    }

    @Override
    public void close() {
        dialer.close();
        EventLoops.stop(events);
    }
}
