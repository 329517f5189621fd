package io.cairn.metadata;

import io.cairn.metadata.host.Loop;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.Queue;
import java.util.TreeSet;

/** A loop whose tasks run, and whose time moves, only when told to. */
final class TestLoop implements Loop {
    private record Scheduled(long at, long order, Runnable task) {}

    private final Queue<Runnable> tasks = new ArrayDeque<>();
    private final NavigableSet<Scheduled> timers =
            new TreeSet<>(Comparator.comparingLong(Scheduled::at).thenComparingLong(Scheduled::order));
    private long now;
    private long order;

    long now() {
        return now;
    }

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
    }

    @Override
    public Timer after(long nanos, Runnable task) {
        Scheduled timer = new Scheduled(now + nanos, order++, task);
        timers.add(timer);
        return () -> timers.remove(timer);
    }

    /** Moves to the next timer, or to the limit if that comes first, and runs the timers that are due. */
    void advanceTowards(long limit) {
        now = timers.isEmpty() ? limit : Math.clamp(timers.first().at(), now, limit);
        while (!timers.isEmpty() && timers.first().at() <= now) {
            timers.pollFirst().task().run();
        }
    }

    void skip(long nanos) {
        now += nanos;
    }

    void runTasks() {
        while (!tasks.isEmpty()) {
            tasks.remove().run();
        }
    }
}
