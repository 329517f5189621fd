package io.cairn.metadata.span;

import com.google.protobuf.ByteString;
import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Row;
import io.cairn.consensus.Table;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.metadata.stored.Intent;
import io.cairn.metadata.stored.RowKey;
import io.cairn.metadata.stored.RowValue;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows as they travel between shards. */
public final class Rows {
    private Rows() {}

    /** Makes the writes of a transaction that has these locks. */
    public static void apply(Transaction transaction, Intent intent, List<RowValue> writes) {
        for (RowValue write : writes) {
            if (!isOvertaken(transaction, intent, write)) {
                apply(transaction, Tables.byId(write.getRow().getTable()), write);
            }
        }
    }

    static RowKey key(Table<?> table, Key key) {
        return RowKey.newBuilder().setTable(table.id()).setKey(bytes(key)).build();
    }

    static Key keyOf(RowKey row) {
        return Key.of(row.getKey().toByteArray());
    }

    static ByteString bytes(Key key) {
        return ByteString.copyFrom(key.bytesFrom(0));
    }

    static long subjectOf(Key key) {
        return key.length() < Long.BYTES ? 0 : key.longAt(0);
    }

    static Place placeOf(Key entry) {
        return Place.fromBytes(entry.bytesFrom(0));
    }

    static <V> RowValue encode(Table<V> table, Key key, @Nullable V value) {
        RowValue.Builder row = RowValue.newBuilder().setRow(key(table, key));
        if (value != null) {
            row.setValue(ByteString.copyFrom(table.codec().encode(value)));
        }
        return row.build();
    }

    static <V> Row<V> decode(Table<V> table, RowValue row) {
        try {
            return new Row<>(
                    keyOf(row.getRow()), table.codec().decode(row.getValue().toByteArray()));
        } catch (IOException e) {
            throw new UncheckedIOException("cannot decode another shard's row of table " + table.id(), e);
        }
    }

    static Inode inodeIn(RowValue entry) {
        Row<EntryRecord> row = decode(Tables.ENTRIES, entry);
        return new Inode(placeOf(row.key()), row.value());
    }

    /** For a value whose table is known only at run time. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    static <V> V cast(Object value) {
        return (V) value;
    }

    /**
     * A record lies under its name's key, but only the name's shard has that key locked. Once that has finished, a later
     * transaction may put another row there before this one deletes the old.
     */
    private static boolean isOvertaken(Reader reader, Intent intent, RowValue write) {
        if (write.hasValue() || write.getRow().getTable() != Tables.ENTRIES.id()) {
            return false;
        }
        EntryRecord now = reader.get(Tables.ENTRIES, keyOf(write.getRow()));
        RowKey lock = now != null && now.hasAttributes()
                ? key(Tables.LOCATORS, Key.of(now.getAttributes().getInode()))
                : write.getRow();
        return intent.getLatchesList().stream()
                .noneMatch(latch -> latch.getRow().equals(lock));
    }

    private static <V> void apply(Transaction transaction, Table<V> table, RowValue write) {
        if (write.hasValue()) {
            Row<V> row = decode(table, write);
            transaction.put(table, row.key(), row.value());
        } else {
            transaction.delete(table, keyOf(write.getRow()));
        }
    }
}
