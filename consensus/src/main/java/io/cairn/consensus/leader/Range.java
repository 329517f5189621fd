package io.cairn.consensus.leader;

import io.cairn.consensus.Key;
import io.cairn.consensus.Table;
import java.util.Arrays;
import java.util.NavigableMap;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** The addresses that a scan covers: from {@code from} to just before {@code to}. */
record Range(Address from, Address to) {
    static Range of(Table<?> table, Key prefix, @Nullable Key after) {
        Address to = endOf(table, prefix);
        Address from =
                new Address(table, after == null || after.compareTo(prefix) < 0 ? prefix : after.and(new byte[1]));
        return new Range(from.compareTo(to) < 0 ? from : to, to);
    }

    private static Address endOf(Table<?> table, Key prefix) {
        byte[] bytes = prefix.bytesFrom(0);
        for (int i = bytes.length - 1; i >= 0; i--) {
            if (++bytes[i] != 0) {
                return new Address(table, Key.of(Arrays.copyOf(bytes, i + 1)));
            }
        }
        return new Address(table.id() + 1, Key.EMPTY);
    }

    boolean isEmpty() {
        return from.equals(to);
    }

    /** The bound for the store, which has none after the last table. */
    byte @Nullable [] upperBound() {
        return to.table() > 255 ? null : to.toBytes();
    }

    SortedMap<Address, Write> within(NavigableMap<Address, Write> writes) {
        return writes.subMap(from, to);
    }
}
