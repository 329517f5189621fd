package io.cairn.metadata.move;

import io.cairn.consensus.Key;
import io.cairn.consensus.Leadership;
import io.cairn.consensus.Outcome;
import io.cairn.consensus.Table;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.ForwardingTransaction;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.EntryRecord;
import java.util.function.Consumer;

/** Keeps the {@link Census} and the {@link Seams} in step with the rows that a shard stores, whoever decided them. */
public final class IndexingLeadership implements Leadership {
    private final Leadership leadership;
    private final Runnable onTask;

    /** @param onTask told when a move may have been queued. It only takes note. */
    public IndexingLeadership(Leadership leadership, Runnable onTask) {
        this.leadership = leadership;
        this.onTask = onTask;
    }

    @Override
    public long term() {
        return leadership.term();
    }

    @Override
    public Transaction begin() {
        return new Indexing(leadership.begin());
    }

    @Override
    public void commit(Transaction transaction, Consumer<Outcome> callback) {
        leadership.commit(((Indexing) transaction).plain(), callback);
    }

    @Override
    public boolean isCongested() {
        return leadership.isCongested();
    }

    private final class Indexing extends ForwardingTransaction {
        Indexing(Transaction plain) {
            super(plain);
        }

        Transaction plain() {
            return transaction;
        }

        @Override
        public <V> void put(Table<V> table, Key key, V value) {
            transaction.put(table, key, value);
            if (table.id() == Tables.ENTRIES.id()) {
                Seams.entryStored(transaction, (EntryRecord) value);
            } else if (table.id() == Tables.LOCATORS.id()) {
                Census.arrived(transaction, key.longAt(0));
                Seams.inodePlaced(transaction, (Place) value);
            } else if (table.id() == Tables.MOVE_QUEUE.id()) {
                onTask.run();
            }
        }

        @Override
        public void delete(Table<?> table, Key key) {
            transaction.delete(table, key);
            if (table.id() == Tables.LOCATORS.id()) {
                Census.left(transaction, key.longAt(0));
            }
        }
    }
}
