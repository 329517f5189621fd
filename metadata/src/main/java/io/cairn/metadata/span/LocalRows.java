package io.cairn.metadata.span;

import io.cairn.consensus.Key;
import io.cairn.consensus.Row;
import io.cairn.consensus.Table;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.ForwardingTransaction;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.EntryRecord;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The shard's rows as they are stored, but for those that another party has locked and the shapes that others share. */
final class LocalRows extends ForwardingTransaction {
    private final Links links;
    private final Latches latches;

    private final Hand hand;
    private final List<Runnable> onSealed = new ArrayList<>();

    LocalRows(Links links, Transaction transaction, Hand hand) {
        super(transaction);
        this.links = links;
        this.latches = links.latches;

        this.hand = hand;
    }

    @Override
    public <V> @Nullable V get(Table<V> table, Key key) {
        V value = transaction.get(table, key);
        if (!latches.isEmpty()) {
            latches.requireRow(table, key, false, hand.served);
            requireOccupant(value, table, false);
        }
        return value;
    }

    @Override
    public <V> List<Row<V>> scan(Table<V> table, Key prefix, @Nullable Key after, int limit) {
        List<Row<V>> rows = transaction.scan(table, prefix, after, limit);
        if (!latches.isEmpty() && prefix.length() == Long.BYTES && limit > 0) {
            Key last = rows.size() < limit ? null : rows.getLast().key();
            latches.requireRange(table, prefix.longAt(0), after, last, hand.served);
            try {
                rows.forEach(row -> requireOccupant(row.value(), table, false));
            } catch (Detour.Locked locked) {
                latches.turns.take(prefix.longAt(0));
                throw locked;
            }
        }
        return rows;
    }

    @Override
    public <V> void put(Table<V> table, Key key, V value) {
        requireWritable(table, key, value);
        transaction.put(table, key, value);
    }

    @Override
    public void delete(Table<?> table, Key key) {
        requireWritable(table, key, null);
        transaction.delete(table, key);
    }

    @Override
    public void discardWrites() {
        transaction.discardWrites();
        onSealed.clear();
    }

    void onSealed(Runnable effect) {
        onSealed.add(effect);
    }

    void sealed() {
        onSealed.forEach(Runnable::run);
    }

    /** For an inode that is shown or changed, which a lock that keeps its shape is in the way of too. */
    void requireFree(long inode) {
        if (!latches.isEmpty()) {
            latches.requireInode(inode, true, hand.served);
        }
    }

    /** Ends the try unless no other shard has a copy of these directories. */
    void reshape(Collection<Long> directories) {
        directories.forEach(this::requireFree);
        if (directories.stream().anyMatch(directory -> transaction.get(Tables.SHARERS, Key.of(directory)) != null)) {
            throw new Detour.Shared(List.copyOf(directories));
        }
        onSealed(() -> directories.forEach(links.shapes::reshaped));
    }

    private void requireWritable(Table<?> table, Key key, @Nullable Object value) {
        if (!latches.isEmpty()) {
            latches.requireRow(table, key, true, hand.served);
        }
        EntryRecord before = table.id() == Tables.ENTRIES.id() ? transaction.get(Tables.ENTRIES, key) : null;
        if (before != null) {
            requireOccupant(before, table, true);
            if (Shapes.isDirectory(before) && !(value instanceof EntryRecord after && Shapes.areSame(before, after))) {
                reshape(List.of(before.getAttributes().getInode()));
            }
        }
    }

    private void requireOccupant(@Nullable Object value, Table<?> table, boolean exactly) {
        if (!latches.isEmpty()
                && table.id() == Tables.ENTRIES.id()
                && value instanceof EntryRecord entry
                && entry.hasAttributes()) {
            latches.requireInode(entry.getAttributes().getInode(), exactly, hand.served);
        }
    }
}
