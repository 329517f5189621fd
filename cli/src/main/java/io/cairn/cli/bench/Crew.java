package io.cairn.cli.bench;

import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;

/** Threads that repeat a step for a while, and the clocks that time them. */
public final class Crew implements AutoCloseable {
    /** One thread's part. Making and closing it are timed too. */
    public interface Worker extends Closeable {
        /** Does one step and gives the amount of work in it, or 0 when none is left. Turns count across threads. */
        long step(long turn) throws IOException;

        @Override
        default void close() throws IOException {}
    }

    /** Makes the worker for a thread; threads count from 0. */
    public interface Job {
        Worker start(int thread) throws IOException;
    }

    /** For work that ends by itself. */
    public static final Duration NO_LIMIT = Duration.ofDays(365);

    private final ExecutorService pool = Executors.newCachedThreadPool();
    private final Supplier<Duration> cpuClock;
    private volatile boolean stopped;

    /** The clock gives the processor time that has been used so far, by whichever processes count. */
    public Crew(Supplier<Duration> cpuClock) {
        this.cpuClock = cpuClock;
    }

    /** Gives work per second. Every thread takes at least one step, and the time runs until the last has ended. */
    public Result run(int threads, Duration limit, Job job) throws IOException {
        AtomicLong turns = new AtomicLong();
        Duration cpuBefore = cpuClock.get();
        long start = System.nanoTime();
        List<Callable<Long>> shifts = new ArrayList<>();
        List<DoubleStream.Builder> stepMillis = new ArrayList<>();
        for (int i = 0; i < threads; i++) {
            int thread = i;
            DoubleStream.Builder millis = DoubleStream.builder();
            stepMillis.add(millis);
            shifts.add(() -> work(job.start(thread), turns, start + limit.toNanos(), millis));
        }
        long work = total(shifts);
        double seconds = (System.nanoTime() - start) / 1e9;
        double cpuSeconds = cpuClock.get().minus(cpuBefore).toNanos() / 1e9;
        Samples steps = Samples.of(
                stepMillis.stream().flatMapToDouble(DoubleStream.Builder::build).toArray());
        return new Result(work / seconds, work, cpuSeconds, steps.percentile(99));
    }

    /** Makes the present run, and all later ones, fail after the steps under way. Any thread may call this. */
    void stop() {
        stopped = true;
    }

    @Override
    public void close() {
        pool.close();
    }

    private long work(Worker worker, AtomicLong turns, long deadline, DoubleStream.Builder millis) throws IOException {
        try (worker) {
            long work = 0;
            long done;
            long now = System.nanoTime();
            do {
                if (stopped) {
                    throw interrupted();
                }
                long began = now;
                done = worker.step(turns.getAndIncrement());
                now = System.nanoTime();
                millis.add((now - began) / 1e6);
                work += done;
            } while (done > 0 && now - deadline < 0);
            return work;
        }
    }

    private long total(List<Callable<Long>> shifts) throws IOException {
        try {
            long work = 0;
            for (Future<Long> shift : pool.invokeAll(shifts)) {
                work += shift.get();
            }
            return work;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw interrupted();
        } catch (ExecutionException e) {
            throw failureOf(e);
        }
    }

    /** The failure of a call that ran on another thread. */
    static IOException failureOf(Exception wrapper) {
        return wrapper.getCause() instanceof IOException cause ? cause : new IOException(wrapper);
    }

    private static IOException interrupted() {
        return new InterruptedIOException("the benchmark was interrupted");
    }
}
