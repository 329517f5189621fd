package io.cairn.metadata;

import io.cairn.consensus.Key;
import io.cairn.metadata.space.Records;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.stored.Unit;
import io.cairn.metadata.trash.Item;
import io.cairn.metadata.trash.Shortage;
import io.cairn.metadata.trash.Trash;
import java.util.List;
import java.util.function.IntPredicate;

/** Purges the trash unasked: what has expired, and what is in the way of writers that have found a disk full. */
final class TrashPurging {
    static final int ITEMS_AT_ONCE = 64;

    /** It may be tried several times. */
    @FunctionalInterface
    interface Step {
        void take(SpanningTransaction span, Disposal disposal);
    }

    private final Books books;
    private final Trash trash;
    private final Shortage shortage;

    TrashPurging(Books books) {
        this.books = books;
        this.trash = books.trash();
        this.shortage = books.shortage();
    }

    /** Returns whether the writer should try again. */
    boolean makeRoom(SpanningTransaction span, int writer) {
        return shortage.report(
                writer,
                books.chores().mayHavePurges(),
                () -> !oldestUnused(span, _ -> true, 1).isEmpty());
    }

    boolean hasWork() {
        return shortage.isPurging() || trash.anyDue();
    }

    /** Call it while there {@linkplain #hasWork is work}. */
    Step nextStep() {
        if (shortage.isPurging()) {
            return this::relieve;
        }
        Key lane = trash.takeDueLane();
        return (span, disposal) -> expire(span, disposal, lane);
    }

    private void expire(SpanningTransaction span, Disposal disposal, Key lane) {
        List<Item> items = trash.expired(span, lane, ITEMS_AT_ONCE);
        disposal.prepareToPurge(items);
        for (Item item : items) {
            if (disposal.hasRoom()) {
                disposal.purge(item);
            }
        }
        if (items.size() == ITEMS_AT_ONCE) {
            span.onSealed(() -> trash.putBack(lane));
        }
    }

    private void relieve(SpanningTransaction span, Disposal disposal) {
        List<Item> items = oldestUnused(span, owner -> owner == shortage.writer(), ITEMS_AT_ONCE);
        if (items.isEmpty()) {
            items = oldestUnused(span, _ -> true, ITEMS_AT_ONCE);
        }
        disposal.prepareToPurge(items);
        int count = 0;
        long bytes = 0;
        while (count < items.size() && bytes < shortage.bytesWanted() && disposal.hasRoom()) {
            bytes += disposal.purge(items.get(count++));
        }
        int purgedItems = count;
        long purgedBytes = bytes;
        span.onSealed(() -> shortage.purged(purgedItems, purgedBytes));
    }

    private List<Item> oldestUnused(SpanningTransaction span, IntPredicate owners, int limit) {
        return trash.oldest(span, owners, page -> unused(span, page), limit);
    }

    /** Another shard keeps a file in its orphanage for as long as it is in use. */
    private List<Item> unused(SpanningTransaction span, List<Item> items) {
        span.requireInodes(items.stream().map(item -> item.stored().getInode()).toList(), Unit.Grip.PEEK);
        return items.stream()
                .filter(item -> {
                    Inode inode = Records.inode(span, item.stored().getInode());
                    return span.isHere(inode)
                            ? !books.orphans().isInUse(inode)
                            : inode.place().directory() != Place.ORPHANAGE;
                })
                .toList();
    }
}
