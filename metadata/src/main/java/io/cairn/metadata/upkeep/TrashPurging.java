package io.cairn.metadata.upkeep;

import io.cairn.consensus.Key;
import io.cairn.metadata.scope.Books;
import io.cairn.metadata.scope.Job;
import io.cairn.metadata.scope.Scope;
import io.cairn.metadata.space.Records;
import io.cairn.metadata.span.Bypass;
import io.cairn.metadata.span.Detour;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.stored.Unit;
import io.cairn.metadata.trash.Item;
import io.cairn.metadata.trash.Shortage;
import io.cairn.metadata.trash.Trash;
import io.cairn.metadata.tree.Disposal;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Purges the trash unasked: what has expired, and what is in the way of writers that have found a disk full. */
public final class TrashPurging implements Duty {
    private static final int ITEMS_AT_ONCE = Disposal.ITEMS_AT_ONCE;

    private record Purged(int items, long bytes) {}

    private final Books books;
    private final Trash trash;
    private final Shortage shortage;

    public TrashPurging(Books books) {
        this.books = books;
        this.trash = books.trash();
        this.shortage = books.shortage();
    }

    /** Returns whether the writer should try again. */
    public boolean makeRoom(SpanningTransaction span, int writer) {
        return shortage.report(writer, books.chores().mayHavePurges(), () -> mayHaveUnused(span));
    }

    @Override
    public @Nullable Job nextStep(Bypass bypass) {
        if (shortage.isPurging()) {
            return scope -> relieve(scope, bypass);
        }
        if (!trash.anyDue()) {
            return null;
        }
        Key lane = trash.takeDueLane();
        return scope -> expire(scope, bypass, lane);
    }

    private boolean mayHaveUnused(SpanningTransaction span) {
        try {
            return !trash.oldest(span, _ -> true, page -> unused(span, page), 1).isEmpty();
        } catch (Detour.Locked _) {
            return true;
        }
    }

    private void expire(Scope scope, Bypass bypass, Key lane) {
        SpanningTransaction span = scope.span();
        span.lockOnMiss();
        int limit = ITEMS_AT_ONCE + bypass.skippedCount();
        List<Item> expired = trash.expired(span, lane, limit);
        List<Item> items =
                unlocked(span, bypass, expired).stream().limit(ITEMS_AT_ONCE).toList();
        purge(scope, bypass, items, Long.MAX_VALUE);
        if (items.size() == ITEMS_AT_ONCE) {
            span.onSealed(() -> trash.putBack(lane));
        }
    }

    private void relieve(Scope scope, Bypass bypass) {
        SpanningTransaction span = scope.span();
        span.lockOnMiss();
        UnaryOperator<List<Item>> filter = page -> unused(span, unlocked(span, bypass, page));
        List<Item> items = trash.oldest(span, owner -> owner == shortage.writer(), filter, ITEMS_AT_ONCE);
        if (items.isEmpty()) {
            items = trash.oldest(span, _ -> true, filter, ITEMS_AT_ONCE);
        }
        Purged purged = purge(scope, bypass, items, shortage.bytesWanted());
        span.onSealed(() -> shortage.purged(purged.items(), purged.bytes()));
    }

    /** Stops when so many bytes are freed, or the transaction is full. */
    private static Purged purge(Scope scope, Bypass bypass, List<Item> items, long wanted) {
        Disposal disposal = scope.editor().disposal();
        disposal.prepareToPurge(items);
        int count = 0;
        AtomicLong bytes = new AtomicLong();
        while (count < items.size() && bytes.get() < wanted && disposal.hasRoom()) {
            Item item = items.get(count++);
            bypass.attempt(item.key().getVersion(), () -> bytes.addAndGet(disposal.purge(item)));
        }
        return new Purged(count, bytes.get());
    }

    private static List<Item> unlocked(SpanningTransaction span, Bypass bypass, List<Item> items) {
        return items.stream()
                .filter(item -> bypass.attempt(
                        item.key().getVersion(), () -> span.leadTo(item.stored().getInode())))
                .toList();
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
