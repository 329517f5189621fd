package io.cairn.consensus.leader;

import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Row;
import io.cairn.consensus.Table;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads tables straight from a store. */
public final class StoreReader implements Reader {
    private final Store store;

    public StoreReader(Store store) {
        this.store = store;
    }

    @Override
    public <V> @Nullable V get(Table<V> table, Key key) {
        byte[] bytes = bytesAt(new Address(table, key));
        return bytes == null ? null : decode(table, key, bytes);
    }

    @Override
    public <V> List<Row<V>> scan(Table<V> table, Key prefix, @Nullable Key after, int limit) {
        List<Row<V>> rows = new ArrayList<>();
        if (limit > 0) {
            scan(table, Range.of(table, prefix, after), row -> rows.add(row) && rows.size() < limit);
        }
        return rows;
    }

    byte @Nullable [] bytesAt(Address address) {
        return store.get(address.toBytes());
    }

    <V> void scan(Table<V> table, Range range, Predicate<Row<V>> visitor) {
        if (!range.isEmpty()) {
            store.scan(range.from().toBytes(), range.upperBound(), (stored, value) -> {
                Key key = Address.keyOf(stored);
                return visitor.test(new Row<>(key, decode(table, key, value)));
            });
        }
    }

    static <V> V decode(Table<V> table, Key key, byte[] bytes) {
        try {
            return table.codec().decode(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot decode row " + key + " of table " + table.id(), e);
        }
    }
}
