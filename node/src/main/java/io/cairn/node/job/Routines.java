package io.cairn.node.job;

import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A node's background threads. Their work must be safe to stop half-way, since closing does not wait for it. */
public final class Routines implements Executor, AutoCloseable {
    private static final System.Logger LOG = System.getLogger(Routines.class.getName());

    /** What is done again and again. */
    public interface Step {
        /** Returns the pause before the next step. */
        Duration take() throws IOException, InterruptedException;
    }

    private final ExecutorService threads = Executors.newThreadPerTaskExecutor(Thread.ofVirtual()
            .uncaughtExceptionHandler((_, bug) -> log("A job", bug))
            .factory());
    private final Duration pauseAfterBug;

    public Routines(Duration pauseAfterBug) {
        this.pauseAfterBug = pauseAfterBug;
    }

    /** Waits for {@code delay} before the first step, and after one that the cluster has refused. No failure ends it. */
    public void repeat(String name, Duration delay, Step step) {
        threads.execute(() -> {
            try {
                Duration pause = delay;
                while (!threads.isShutdown()) {
                    Thread.sleep(pause);
                    pause = attempt(name, delay, step);
                }
            } catch (InterruptedException _) {
                LOG.log(Level.DEBUG, () -> name + " has stopped");
            }
        });
    }

    @Override
    public void execute(Runnable task) {
        threads.execute(task);
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }

    private Duration attempt(String name, Duration delay, Step step) throws InterruptedException {
        try {
            return step.take();
        } catch (IOException e) {
            LOG.log(Level.WARNING, () -> name + " has to wait: " + e.getMessage());
            return delay;
        } catch (RuntimeException e) {
            log(name, e);
            return pauseAfterBug;
        }
    }

    private void log(String name, Throwable bug) {
        LOG.log(threads.isShutdown() ? Level.DEBUG : Level.ERROR, name + " has failed", bug);
    }
}
