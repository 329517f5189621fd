package io.cairn.consensus.leader;

import io.cairn.consensus.Key;
import io.cairn.consensus.Table;
import java.util.Arrays;

/** A key within a table. Addresses sort as their bytes do in the store. */
record Address(int table, Key key) implements Comparable<Address> {
    Address(Table<?> table, Key key) {
        this(table.id(), key);
    }

    static Key keyOf(byte[] stored) {
        return Key.of(Arrays.copyOfRange(stored, 1, stored.length));
    }

    byte[] toBytes() {
        byte[] bytes = new byte[1 + key.length()];
        bytes[0] = (byte) table;
        key.copyTo(bytes, 1);
        return bytes;
    }

    @Override
    public int compareTo(Address other) {
        return table == other.table ? key.compareTo(other.key) : Integer.compare(table, other.table);
    }
}
