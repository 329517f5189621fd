package io.cairn.metadata.state;

import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Row;
import io.cairn.consensus.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads tables a page at a time. */
public final class Paging {
    private static final int PAGE = 1024;

    private Paging() {}

    /** A request for 0, or for too many, gets the maximum. That keeps a page of the largest items within one frame. */
    public static int limit(int requested, int maximum) {
        return requested <= 0 ? maximum : Math.min(requested, maximum);
    }

    /** The rows with a prefix, which are read as they are needed. */
    public static <V> Stream<Row<V>> all(Reader reader, Table<V> table, Key prefix) {
        return Stream.iterate(
                        reader.scan(table, prefix, null, PAGE),
                        page -> !page.isEmpty(),
                        page -> page.size() < PAGE
                                ? List.of()
                                : reader.scan(table, prefix, page.getLast().key(), PAGE))
                .flatMap(List::stream);
    }

    /** For keys of two numbers: each first one, with one row read for it. */
    public static List<Long> leadingNumbers(Reader reader, Table<?> table) {
        List<Long> numbers = new ArrayList<>();
        Optional<Key> next =
                reader.scan(table, Key.EMPTY, null, 1).stream().map(Row::key).findFirst();
        while (next.isPresent()) {
            numbers.add(next.get().longAt(0));
            next = reader.scan(table, Key.EMPTY, Key.of(numbers.getLast(), Long.MAX_VALUE), 1).stream()
                    .map(Row::key)
                    .findFirst();
        }
        return numbers;
    }
}
