package io.cairn.storage.store.disk;

import java.util.LinkedHashMap;
import java.util.function.Consumer;
import java.util.function.ToIntBiFunction;
import org.jspecify.annotations.Nullable;

/** A cache for one thread, which drops its least recently used values at once when it gets too heavy. */
final class Lru<K, V> {
    private final LinkedHashMap<K, V> values = new LinkedHashMap<>(16, 0.75f, true);
    private final long maxWeight;
    private final ToIntBiFunction<K, V> weigher;
    private final Consumer<V> onDrop;
    private long weight;

    Lru(long maxWeight, ToIntBiFunction<K, V> weigher, Consumer<V> onDrop) {
        this.maxWeight = maxWeight;
        this.weigher = weigher;
        this.onDrop = onDrop;
    }

    @Nullable
    V get(K key) {
        return values.get(key);
    }

    /** Adds a key that is not cached. */
    void add(K key, V value) {
        values.put(key, value);
        weight += weigher.applyAsInt(key, value);
        shrinkTo(maxWeight);
    }

    void remove(K key) {
        V value = values.remove(key);
        if (value != null) {
            weight -= weigher.applyAsInt(key, value);
            onDrop.accept(value);
        }
    }

    void clear() {
        shrinkTo(0);
    }

    private void shrinkTo(long limit) {
        while (weight > limit) {
            remove(values.firstEntry().getKey());
        }
    }
}
