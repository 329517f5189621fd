package io.cairn.mount.bridge;

import java.util.LinkedHashMap;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/** A hint for each of the inodes that were used last. Losing one must be safe. */
final class Recent<V> {
    private static final int CAPACITY = 1 << 16;

    private final SequencedMap<Long, V> values = new LinkedHashMap<>(16, 0.75f, true);

    void put(long inode, V value) {
        values.put(inode, value);
        if (values.size() > CAPACITY) {
            values.pollFirstEntry();
        }
    }

    @Nullable
    V get(long inode) {
        return values.get(inode);
    }

    @Nullable
    V remove(long inode) {
        return values.remove(inode);
    }
}
