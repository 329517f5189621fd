package io.cairn.mount.bridge;

import java.util.LinkedHashMap;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/** A hint for each of the inodes or threads that were used last. Losing one must be safe. */
final class Recent<V> {
    private static final int CAPACITY = 1 << 16;

    private final SequencedMap<Long, V> values = new LinkedHashMap<>(16, 0.75f, true);

    void put(long key, V value) {
        values.put(key, value);
        if (values.size() > CAPACITY) {
            values.pollFirstEntry();
        }
    }

    @Nullable
    V get(long key) {
        return values.get(key);
    }

    @Nullable
    V remove(long key) {
        return values.remove(key);
    }
}
