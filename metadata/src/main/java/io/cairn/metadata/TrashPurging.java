package io.cairn.metadata;

import io.cairn.consensus.Reader;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.space.Records;
import io.cairn.metadata.trash.Item;
import io.cairn.metadata.trash.Shortage;
import io.cairn.metadata.trash.Trash;
import java.util.List;
import java.util.function.IntPredicate;

/** Purges the trash unasked: what has expired, and what is in the way of writers that have found a disk full. */
final class TrashPurging {
    static final int ITEMS_AT_ONCE = 64;

    private final Books books;
    private final Trash trash;
    private final Shortage shortage;

    TrashPurging(Books books) {
        this.books = books;
        this.trash = books.trash();
        this.shortage = books.shortage();
    }

    /** Returns whether the writer should try again. */
    boolean makeRoom(Reader reader, int writer) {
        return shortage.report(
                writer,
                books.chores().mayHavePurges(),
                () -> !oldestUnused(reader, _ -> true, 1).isEmpty());
    }

    boolean hasWork() {
        return shortage.isPurging() || trash.anyDue();
    }

    void step(Transaction transaction, Disposal disposal) {
        if (shortage.isPurging()) {
            relieve(transaction, disposal);
        } else {
            for (Item item : trash.expired(transaction, ITEMS_AT_ONCE)) {
                if (disposal.hasRoom()) {
                    disposal.purge(item);
                }
            }
        }
    }

    private void relieve(Transaction transaction, Disposal disposal) {
        List<Item> items = oldestUnused(transaction, owner -> owner == shortage.writer(), ITEMS_AT_ONCE);
        if (items.isEmpty()) {
            items = oldestUnused(transaction, _ -> true, ITEMS_AT_ONCE);
        }
        int count = 0;
        long bytes = 0;
        while (count < items.size() && bytes < shortage.bytesWanted() && disposal.hasRoom()) {
            bytes += disposal.purge(items.get(count++));
        }
        shortage.purged(count, bytes);
    }

    private List<Item> oldestUnused(Reader reader, IntPredicate owners, int limit) {
        return trash.oldest(
                reader,
                owners,
                item -> !books.orphans()
                        .isInUse(Records.inode(reader, item.stored().getInode())),
                limit);
    }
}
