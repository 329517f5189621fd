package io.cairn.metadata.snapshot;

import io.cairn.consensus.Key;
import io.cairn.consensus.Row;
import io.cairn.consensus.Table;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.EntryRecord;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** As {@link WatchedTransaction}, for snapshots over several shards. It also hides the copies that are incomplete. */
final class ClearedTransaction implements Transaction {
    private final SpanningTransaction span;
    private final Watchlist watchlist;
    private @Nullable Clearance clearance;

    ClearedTransaction(SpanningTransaction span, Watchlist watchlist) {
        this.span = span;
        this.watchlist = watchlist;
    }

    @Override
    public <V> @Nullable V get(Table<V> table, Key key) {
        V value = span.get(table, key);
        requireComplete(value);
        return value;
    }

    @Override
    public <V> List<Row<V>> scan(Table<V> table, Key prefix, @Nullable Key after, int limit) {
        List<Row<V>> rows = span.scan(table, prefix, after, limit);
        rows.forEach(row -> requireComplete(row.value()));
        return rows;
    }

    @Override
    public <V> void put(Table<V> table, Key key, V value) {
        requireTaken(table, key);
        span.put(table, key, value);
    }

    @Override
    public void delete(Table<?> table, Key key) {
        requireTaken(table, key);
        span.delete(table, key);
    }

    @Override
    public long writtenBytes() {
        return span.writtenBytes();
    }

    @Override
    public void discardWrites() {
        span.discardWrites();
    }

    private void requireComplete(@Nullable Object value) {
        if (value instanceof EntryRecord entry && entry.getIsCopy()) {
            Clearance.requireComplete(span, entry.getAttributes().getInode());
        }
    }

    private void requireTaken(Table<?> table, Key key) {
        if (table.id() == Tables.ENTRIES.id()) {
            if (clearance == null) {
                clearance = Clearance.forOwnChanges(span, watchlist);
            }
            clearance.requireEntry(key);
        }
    }
}
