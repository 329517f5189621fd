package io.cairn.metadata.trash;

import static java.util.Objects.requireNonNull;

import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.TrashRecord;
import java.util.List;

/** One owner's items of one lifetime. They expire in the order in which they were deleted. */
final class Lane {
    final Key prefix;

    /** No item has this version or a lower one. A scan would pay for each deleted row that it passed. */
    private long emptyThrough;

    /** No item expires before this. */
    private long dueAt;

    Lane(Key prefix, long dueAt) {
        this.prefix = prefix;
        this.dueAt = dueAt;
    }

    static Key prefixOf(TrashRecord record) {
        return Key.of(Integer.toUnsignedLong(record.getOwner()), record.getLifetime());
    }

    int owner() {
        return (int) prefix.longAt(0);
    }

    boolean isDue(long now) {
        return now > dueAt;
    }

    /** Call it before the transaction removes any item, since that may yet be dropped. */
    List<Item> oldest(Reader reader, int limit) {
        List<Item> items = after(reader, emptyThrough, limit);
        if (!items.isEmpty()) {
            emptyThrough = items.getFirst().key().getVersion() - 1;
            dueAt = items.getFirst().stored().getExpiresAt();
        }
        return items;
    }

    List<Item> after(Reader reader, long version, int limit) {
        return reader.scan(Tables.TRASH_QUEUES, prefix, prefix.and(version), limit).stream()
                .map(row -> requireNonNull(Bins.find(reader, row.value())))
                .toList();
    }
}
