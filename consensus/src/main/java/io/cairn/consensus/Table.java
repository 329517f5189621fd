package io.cairn.consensus;

/**
 * An ordered map from keys to values within a group. Declare each as a constant.
 *
 * @param id the byte that precedes the table's keys on disk: 1 to 255, unique within the group and never reused
 * @param isCached whether the leader keeps decoded values, and the absence of keys, in its bounded cache
 */
public record Table<V>(int id, Codec<V> codec, boolean isCached) {
    public Table {
        if (id < 1 || id > 255) {
            throw new IllegalArgumentException("a table's id is 1 to 255, not " + id);
        }
    }

    /** A table whose rows are read again and again by key. */
    public static <V> Table<V> cached(int id, Codec<V> codec) {
        return new Table<>(id, codec, true);
    }

    /** A table whose rows are mostly scanned, or seldom read. */
    public static <V> Table<V> uncached(int id, Codec<V> codec) {
        return new Table<>(id, codec, false);
    }
}
