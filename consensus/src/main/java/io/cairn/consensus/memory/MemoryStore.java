package io.cairn.consensus.memory;

import io.cairn.consensus.leader.Changes;
import io.cairn.consensus.leader.Store;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** Applied state in a sorted map. */
final class MemoryStore implements Store {
    private final NavigableMap<byte[], byte[]> rows = new ConcurrentSkipListMap<>(Arrays::compareUnsigned);

    void apply(ByteBuffer changes) {
        Changes.forEach(changes, (key, value) -> {
            if (value == null) {
                rows.remove(key);
            } else {
                rows.put(key, value);
            }
        });
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        return rows.get(key);
    }

    @Override
    public void scan(byte[] from, byte @Nullable [] to, BiPredicate<byte[], byte[]> visitor) {
        for (var row : (to == null ? rows.tailMap(from) : rows.subMap(from, to)).entrySet()) {
            if (!visitor.test(row.getKey(), row.getValue())) {
                return;
            }
        }
    }
}
