package io.cairn.metadata.host;

import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** The one thread that runs a shard, and its timers. A simulator gives its own. */
public interface Loop extends Executor {
    /** A task that has yet to run. Cancelling one that has run does nothing. */
    @FunctionalInterface
    interface Timer {
        void cancel();
    }

    /** Runs the task on the loop, once this much has passed on the shard's monotonic clock. */
    Timer after(long nanos, Runnable task);

    static Loop of(ScheduledExecutorService executor) {
        return new Loop() {
            @Override
            public void execute(Runnable task) {
                executor.execute(task);
            }

            @Override
            public Timer after(long nanos, Runnable task) {
                Future<?> future = executor.schedule(task, nanos, TimeUnit.NANOSECONDS);
                return () -> future.cancel(false);
            }
        };
    }
}
