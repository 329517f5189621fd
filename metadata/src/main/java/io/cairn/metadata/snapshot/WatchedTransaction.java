package io.cairn.metadata.snapshot;

import io.cairn.consensus.Key;
import io.cairn.consensus.Row;
import io.cairn.consensus.Table;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.ForwardingTransaction;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.EntryRecord;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lets no entry change before every snapshot that shows it has taken its copy, and hides the copies that are incomplete. */
final class WatchedTransaction extends ForwardingTransaction {
    private final SpanningTransaction span;
    private final Watchlist watchlist;
    private @Nullable Clearance clearance;

    WatchedTransaction(SpanningTransaction span, Watchlist watchlist) {
        super(span);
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

    private void requireComplete(@Nullable Object value) {
        if (!span.isAlone() && value instanceof EntryRecord entry && entry.getIsCopy()) {
            Clearance.requireComplete(span, entry.getAttributes().getInode());
        }
    }

    /** Watching the entries is enough, since an inode's other rows change only together with its own entry. */
    private void requireTaken(Table<?> table, Key key) {
        if (table.id() == Tables.ENTRIES.id()) {
            if (clearance == null) {
                clearance = Clearance.forOwnChanges(span, watchlist);
            }
            clearance.requireEntry(key);
        }
    }
}
