package io.cairn.simulator;

import java.util.List;
import java.util.PriorityQueue;
import java.util.SplittableRandom;

/** Simulated time, and the one source of randomness. */
public final class Timeline {
    public static final long MILLI = 1_000_000;
    public static final long SECOND = 1000 * MILLI;

    private record Event(long at, long order, Runnable action) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return at != other.at ? Long.compare(at, other.at) : Long.compare(order, other.order);
        }
    }

    public final SplittableRandom random;
    private final PriorityQueue<Event> events = new PriorityQueue<>();
    private long now;
    private long order;

    public Timeline(long seed) {
        random = new SplittableRandom(seed);
    }

    public long now() {
        return now;
    }

    public void after(long delay, Runnable action) {
        events.add(new Event(now + delay, ++order, action));
    }

    public void run(long duration) {
        long end = now + duration;
        while (!events.isEmpty() && events.element().at() <= end) {
            Event event = events.remove();
            now = event.at();
            event.action().run();
        }
        now = end;
    }

    public boolean chance(double probability) {
        return probability > 0 && random.nextDouble() < probability;
    }

    public long upTo(long bound) {
        return random.nextLong(bound + 1);
    }

    public <T> T anyOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
