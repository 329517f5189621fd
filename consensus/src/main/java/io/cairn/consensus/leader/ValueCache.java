package io.cairn.consensus.leader;

import io.cairn.consensus.Table;
import java.util.LinkedHashMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The decoded values and absent keys that were used last, in front of the store. */
final class ValueCache {
    /** Estimates of the heap that a row takes: the objects that hold it, and the growth of a value when decoded. */
    private static final int ROW_OVERHEAD = 200;

    private static final int DECODED_GROWTH = 3;

    private record Cached(@Nullable Object value, int weight) {}

    private final LinkedHashMap<Address, Cached> rows = new LinkedHashMap<>(1024, 0.75f, true);
    private final StoreReader store;
    private final LongSupplier capacity;
    private long weight;

    ValueCache(StoreReader store, LongSupplier capacity) {
        this.store = store;
        this.capacity = capacity;
    }

    @SuppressWarnings("unchecked") // An address belongs to one table.
    <V> @Nullable V get(Table<V> table, Address address) {
        if (!table.isCached()) {
            return store.get(table, address.key());
        }
        Cached cached = rows.get(address);
        if (cached != null) {
            return (V) cached.value();
        }
        byte[] bytes = store.bytesAt(address);
        V value = bytes == null ? null : StoreReader.decode(table, address.key(), bytes);
        put(address, value, bytes == null ? 0 : bytes.length);
        return value;
    }

    /** Follows a write that has reached the store. */
    void update(Address address, Write write) {
        if (write.isCached()) {
            put(address, write.value(), write.encodedLength());
        }
    }

    private void put(Address address, @Nullable Object value, int encodedLength) {
        Cached added = new Cached(value, ROW_OVERHEAD + address.key().length() + DECODED_GROWTH * encodedLength);
        Cached replaced = rows.put(address, added);
        weight += added.weight() - (replaced == null ? 0 : replaced.weight());
        while (weight > capacity.getAsLong()) {
            weight -= rows.pollFirstEntry().getValue().weight();
        }
    }
}
