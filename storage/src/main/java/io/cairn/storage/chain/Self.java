package io.cairn.storage.chain;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;

/** One process of a node: what its heartbeats and its disks share, across their threads. */
public final class Self {
    public final String name;
    final long incarnation;
    final Sizes sizes;
    final Leases leases;
    /** What heartbeats last said of other disks. */
    final Map<Long, Long> freeBytes = new ConcurrentHashMap<>();

    private final LongSupplier clock;

    /** @param clock monotonic nanoseconds */
    public Self(String name, long incarnation, LongSupplier clock, Sizes sizes) {
        this.name = name;
        this.incarnation = incarnation;
        this.clock = clock;
        this.sizes = sizes;
        this.leases = new Leases(clock.getAsLong());
    }

    long now() {
        return clock.getAsLong();
    }
}
