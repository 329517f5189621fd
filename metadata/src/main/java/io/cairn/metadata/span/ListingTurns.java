package io.cairn.metadata.span;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.OptionalLong;
import java.util.SequencedMap;
import java.util.function.LongSupplier;

/**
 * Keeps a stream of renames from starving a listing, and the reverse. A listing that has had to wait gets a turn, in
 * which nothing new is locked in its directory. The locks then get a longer while in which no listing can take one.
 */
final class ListingTurns {
    private static final long TURN = Duration.ofMillis(20).toNanos();
    private static final long REST = Duration.ofMillis(80).toNanos();

    private final LongSupplier nanoClock;

    /** By directory, the earliest first. */
    private final SequencedMap<Long, Long> ends = new LinkedHashMap<>();

    ListingTurns(LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
    }

    /** Begins a turn or prolongs it, unless one has just ended. */
    void take(long directory) {
        if (endOf(directory).isPresent() || !ends.containsKey(directory)) {
            ends.putLast(directory, nanoClock.getAsLong() + TURN);
        }
    }

    /** Empty if no turn is running. */
    OptionalLong endOf(long directory) {
        long now = nanoClock.getAsLong();
        while (!ends.isEmpty() && now - ends.firstEntry().getValue() >= REST) {
            ends.pollFirstEntry();
        }
        Long end = ends.get(directory);
        return end == null || now - end >= 0 ? OptionalLong.empty() : OptionalLong.of(end);
    }
}
