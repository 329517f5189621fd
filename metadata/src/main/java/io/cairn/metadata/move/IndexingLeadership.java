package io.cairn.metadata.move;

import io.cairn.consensus.Key;
import io.cairn.consensus.Leadership;
import io.cairn.consensus.Outcome;
import io.cairn.consensus.Row;
import io.cairn.consensus.Table;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.EntryRecord;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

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
        leadership.commit(((Indexing) transaction).plain, callback);
    }

    @Override
    public boolean isCongested() {
        return leadership.isCongested();
    }

    private final class Indexing implements Transaction {
        private final Transaction plain;

        Indexing(Transaction plain) {
            this.plain = plain;
        }

        @Override
        public <V> @Nullable V get(Table<V> table, Key key) {
            return plain.get(table, key);
        }

        @Override
        public <V> List<Row<V>> scan(Table<V> table, Key prefix, @Nullable Key after, int limit) {
            return plain.scan(table, prefix, after, limit);
        }

        @Override
        public <V> void put(Table<V> table, Key key, V value) {
            plain.put(table, key, value);
            if (table.id() == Tables.ENTRIES.id()) {
                Seams.entryStored(plain, (EntryRecord) value);
            } else if (table.id() == Tables.LOCATORS.id()) {
                Census.arrived(plain, key.longAt(0));
                Seams.inodePlaced(plain, (Place) value);
            } else if (table.id() == Tables.MOVE_QUEUE.id()) {
                onTask.run();
            }
        }

        @Override
        public void delete(Table<?> table, Key key) {
            plain.delete(table, key);
            if (table.id() == Tables.LOCATORS.id()) {
                Census.left(plain, key.longAt(0));
            }
        }

        @Override
        public long writtenBytes() {
            return plain.writtenBytes();
        }

        @Override
        public void discardWrites() {
            plain.discardWrites();
        }
    }
}
