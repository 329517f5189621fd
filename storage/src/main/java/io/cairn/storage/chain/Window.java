package io.cairn.storage.chain;

import io.cairn.protocol.wire.Effect;
import io.cairn.protocol.wire.LogEntry;
import io.cairn.protocol.wire.Mutation;

/**
 * The limit on a group's unacknowledged mutations. Members of a chain differ by at most one window, which lets one
 * adopt another's log in a single commit.
 */
final class Window {
    /** What a change to an object counts as, however few bytes it writes. */
    private static final int MIN_WEIGHT = 1024;

    private final Sizes sizes;
    private int entries;
    private long bytes;

    Window(Sizes sizes) {
        this.sizes = sizes;
    }

    static long weight(LogEntry entry) {
        long weight = 0;
        for (Effect effect : entry.getEffectsList()) {
            weight += Math.max(MIN_WEIGHT, effect.getLength());
        }
        return weight;
    }

    /** The most that a mutation's entry can weigh. */
    static long weight(Mutation mutation, int payloadBytes) {
        return Math.max(
                payloadBytes,
                (long) MIN_WEIGHT * Math.max(1, mutation.getDelete().getObjectsCount()));
    }

    boolean admits(long weight) {
        return entries == 0 || (entries < sizes.windowEntries() && bytes + weight <= sizes.windowBytes());
    }

    void add(long weight) {
        entries++;
        bytes += weight;
    }

    void remove(long weight) {
        entries--;
        bytes -= weight;
    }
}
