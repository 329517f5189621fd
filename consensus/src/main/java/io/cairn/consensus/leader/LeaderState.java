package io.cairn.consensus.leader;

import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * What the leader decides against: writes that are not yet known to be in the store, over the cache, over the store.
 * Another thread writes to the store meanwhile, but only rows that {@code inFlight} hides.
 */
record LeaderState(NavigableMap<Address, Write> inFlight, ValueCache cache, StoreReader store) {
    static LeaderState over(Store store, long cacheBytes) {
        StoreReader reader = new StoreReader(store);
        return new LeaderState(new TreeMap<>(), new ValueCache(reader, cacheBytes), reader);
    }

    /** Stops hiding a row, unless a later write has taken this one's place. */
    void stored(Address address, Write write) {
        if (inFlight.remove(address, write)) {
            cache.update(address, write);
        }
    }
}
