package io.cairn.consensus.leader;

import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.LongSupplier;

/**
 * What the leader decides against: writes that are not yet known to be in the store, over the cache, over the store.
 * Another thread writes to the store meanwhile, but only rows that {@code inFlight} hides.
 */
final class LeaderState {
    private final NavigableMap<Address, Write> inFlight = new TreeMap<>();
    private final StoreReader store;
    private final ValueCache cache;

    LeaderState(Store store, LongSupplier cacheBytes) {
        this.store = new StoreReader(store);
        this.cache = new ValueCache(this.store, cacheBytes);
    }

    NavigableMap<Address, Write> inFlight() {
        return inFlight;
    }

    ValueCache cache() {
        return cache;
    }

    StoreReader store() {
        return store;
    }

    /** Stops hiding a row, unless a later write has taken this one's place. */
    void stored(Address address, Write write) {
        if (inFlight.remove(address, write)) {
            cache.update(address, write);
        }
    }
}
