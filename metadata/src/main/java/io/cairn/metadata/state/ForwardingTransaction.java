package io.cairn.metadata.state;

import io.cairn.consensus.Key;
import io.cairn.consensus.Row;
import io.cairn.consensus.Table;
import io.cairn.consensus.Transaction;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Passes every call on to another transaction. A subclass overrides those that it has to look at. */
public abstract class ForwardingTransaction implements Transaction {
    protected final Transaction transaction;

    protected ForwardingTransaction(Transaction transaction) {
        this.transaction = transaction;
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
        transaction.put(table, key, value);
    }

    @Override
    public void delete(Table<?> table, Key key) {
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
}
