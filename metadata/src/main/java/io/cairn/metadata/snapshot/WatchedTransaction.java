package io.cairn.metadata.snapshot;

import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Row;
import io.cairn.consensus.Table;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.state.Unfilled;
import io.cairn.metadata.stored.EntryRecord;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lets no entry change before every snapshot that shows it has taken its copy. It throws {@link Unfilled} instead. */
final class WatchedTransaction implements Transaction {
    private final Transaction transaction;
    private final Reader before;

    /** @param before the state without this transaction's writes, which may leave the tree in pieces for a while */
    WatchedTransaction(Transaction transaction, Reader before) {
        this.transaction = transaction;
        this.before = before;
    }

    @Override
    public <V> @Nullable V get(Table<V> table, Key key) {
        return transaction.get(table, key);
    }

    @Override
    public <V> List<Row<V>> scan(Table<V> table, Key prefix, @Nullable Key after, int limit) {
        return transaction.scan(table, prefix, after, limit);
    }

    @Override
    public <V> void put(Table<V> table, Key key, V value) {
        requireTaken(table, key);
        transaction.put(table, key, value);
    }

    @Override
    public void delete(Table<?> table, Key key) {
        requireTaken(table, key);
        transaction.delete(table, key);
    }

    @Override
    public long writtenBytes() {
        return transaction.writtenBytes();
    }

    @Override
    public void discardWrites() {
        transaction.discardWrites();
    }

    /** Watching the entries is enough, since an inode's other rows change only together with its own entry. */
    private void requireTaken(Table<?> table, Key key) {
        if (table.id() != Tables.ENTRIES.id()) {
            return;
        }
        Lineage lineage = new Lineage(before);
        Place place = Place.fromBytes(key.bytesFrom(0));
        EntryRecord entry = before.get(Tables.ENTRIES, key);
        (entry == null ? Stream.of(place) : lineage.namesOf(new Inode(place, entry))).forEach(name -> {
            Place untaken = lineage.firstUntaken(name, _ -> true);
            if (untaken != null) {
                throw new Unfilled(untaken);
            }
        });
    }
}
