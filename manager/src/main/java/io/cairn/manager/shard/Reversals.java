package io.cairn.manager.shard;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * Keeps two shards from passing the same load back and forth. Where load comes in large pieces, a move may only mirror
 * the imbalance, so each time that it would go back again, it must promise twice as much.
 */
final class Reversals {
    private static final Duration MEMORY = Duration.ofMinutes(30);
    private static final int MOST_DOUBLINGS = 2;

    private record Way(int from, int to) {}

    private record Trip(int reversals, long at) {}

    /** The last move between each two shards. */
    private final Map<Way, Trip> trips = new HashMap<>();

    /** By how much the usual gain must be multiplied for this move. */
    int hurdle(int from, int to, long now) {
        trips.values().removeIf(trip -> now - trip.at() > MEMORY.toNanos());
        Trip opposite = trips.get(new Way(to, from));
        return opposite == null ? 1 : 1 << Math.min(MOST_DOUBLINGS, opposite.reversals());
    }

    void note(int from, int to, long now) {
        Trip opposite = trips.remove(new Way(to, from));
        Trip same = trips.getOrDefault(new Way(from, to), new Trip(0, now));
        trips.put(new Way(from, to), new Trip(opposite == null ? same.reversals() : opposite.reversals() + 1, now));
    }
}
