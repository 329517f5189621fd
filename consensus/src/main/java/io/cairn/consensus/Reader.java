package io.cairn.consensus;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a group's tables. A failing disk or an undecodable value throws {@link java.io.UncheckedIOException}. */
public interface Reader {
    /** The key's value, or null if there is none. */
    <V> @Nullable V get(Table<V> table, Key key);

    /**
     * The first rows, in key order, whose keys start with {@code prefix}. Fewer than {@code limit} means that there are
     * no more.
     *
     * @param after a whole key, which need not exist, that every result is greater than; null to start at the prefix
     */
    <V> List<Row<V>> scan(Table<V> table, Key prefix, @Nullable Key after, int limit);
}
