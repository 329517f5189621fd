package io.cairn.metadata.span;

import static io.cairn.metadata.stored.Unit.Grip.PEEK;

import io.cairn.consensus.Key;
import io.cairn.consensus.Row;
import io.cairn.consensus.Table;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.stored.Fetched;
import io.cairn.metadata.stored.RowValue;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Another shard's rows as they are stored there: those in hand, under what one try has written. */
final class RemoteRows implements Transaction {
    private final int shard;
    private final Hand hand;
    private final ShapeCache shapes;

    /** By table. */
    private final Map<Integer, NavigableMap<Key, RowValue>> writes = new TreeMap<>();

    private long writtenBytes;

    RemoteRows(int shard, Hand hand, ShapeCache shapes) {
        this.shard = shard;
        this.hand = hand;
        this.shapes = shapes;
    }

    @Override
    public <V> @Nullable V get(Table<V> table, Key key) {
        return get(table, key, Want.row(shard, table, key, PEEK));
    }

    /** {@code onMiss} is how the row is to be fetched, if it is not in hand at all. */
    <V> @Nullable V get(Table<V> table, Key key, Want onMiss) {
        RowValue row = written(table).get(key);
        if (row == null) {
            Fetched fetched = require(onMiss);
            row = fetched.getRowsCount() == 0 ? null : fetched.getRows(0);
        }
        return row == null || !row.hasValue() ? null : Rows.decode(table, row).value();
    }

    @Override
    public <V> List<Row<V>> scan(Table<V> table, Key prefix, @Nullable Key after, int limit) {
        if (prefix.length() != Long.BYTES) {
            throw new IllegalArgumentException("another shard's rows are scanned by a prefix of 8 bytes");
        }
        NavigableMap<Key, RowValue> rows = new TreeMap<>();
        long needed = (long) limit + written(table).size();
        boolean more = true;
        while (more && rows.size() < needed) {
            Key cursor = rows.isEmpty() ? after : rows.lastKey();
            int rest = Math.clamp(needed - rows.size(), 1, Integer.MAX_VALUE);
            Fetched page = require(Want.page(shard, table, prefix.longAt(0), cursor, rest, PEEK));
            page.getRowsList().forEach(row -> rows.put(Rows.keyOf(row.getRow()), row));
            more = page.getMore();
        }
        written(table).forEach((key, row) -> {
            if (key.startsWith(prefix) && (after == null || key.compareTo(after) > 0)) {
                rows.put(key, row);
            }
        });
        return rows.values().stream()
                .filter(RowValue::hasValue)
                .limit(limit)
                .map(row -> Rows.decode(table, row))
                .toList();
    }

    @Override
    public <V> void put(Table<V> table, Key key, V value) {
        write(key, Rows.encode(table, key, value));
    }

    @Override
    public void delete(Table<?> table, Key key) {
        write(key, Rows.encode(table, key, null));
    }

    @Override
    public long writtenBytes() {
        return writtenBytes;
    }

    @Override
    public void discardWrites() {
        writes.clear();
        writtenBytes = 0;
    }

    List<RowValue> writes() {
        return writes.values().stream()
                .flatMap(table -> table.values().stream())
                .toList();
    }

    private Fetched require(Want want) {
        Hand.Held held = hand.unit(want, shapes);
        if (held == null) {
            throw new Detour.Missing(want);
        }
        return held.fetched();
    }

    private NavigableMap<Key, RowValue> written(Table<?> table) {
        return writes.getOrDefault(table.id(), Collections.emptyNavigableMap());
    }

    private void write(Key key, RowValue row) {
        writes.computeIfAbsent(row.getRow().getTable(), _ -> new TreeMap<>()).put(key, row);
        writtenBytes += row.getSerializedSize() + Integer.BYTES;
    }
}
