package io.cairn.consensus.leader;

import io.cairn.consensus.Table;
import org.jspecify.annotations.Nullable;

/** A put, or a delete if it has no value. */
final class Write {
    private final Table<?> table;
    private final @Nullable Object value;
    private final byte @Nullable [] encoded;
    private long batch;

    private Write(Table<?> table, @Nullable Object value, byte @Nullable [] encoded) {
        this.table = table;
        this.value = value;
        this.encoded = encoded;
    }

    static <V> Write put(Table<V> table, V value) {
        return new Write(table, value, table.codec().encode(value));
    }

    static Write delete(Table<?> table) {
        return new Write(table, null, null);
    }

    boolean isCached() {
        return table.isCached();
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // An address belongs to one table.
    <V> @Nullable V value() {
        return (V) value;
    }

    byte @Nullable [] encoded() {
        return encoded;
    }

    int encodedLength() {
        return encoded == null ? 0 : encoded.length;
    }

    /** The sequence number of the batch that carries this write, or 0 while it is only in its transaction. */
    long batch() {
        return batch;
    }

    void joinBatch(long sequence) {
        batch = sequence;
    }
}
