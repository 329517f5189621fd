package io.cairn.metadata.snapshot;

import com.google.protobuf.Empty;
import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Row;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.span.Custody;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Ids;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Paging;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.state.Unfilled;
import io.cairn.metadata.stored.Linkage;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;

/**
 * The snapshots that are still being copied, as one leader knows them. It may list some that are not. Those that were cut
 * while the shard was alone are filled in plain transactions, and no others run beside them.
 */
public final class Copies {
    private static final int MAX_RUNNING = 64;

    private final Ids ids;
    private final References.Purger purger;
    private final Watchlist watchlist;

    /** By snapshot, the one whose turn it is first: the directory to go on after. */
    private final SequencedMap<Long, Long> running = new LinkedHashMap<>();

    public Copies(Ids ids, References.Purger purger, LongSupplier nanoClock) {
        this.ids = ids;
        this.purger = purger;
        this.watchlist = new Watchlist(nanoClock);
    }

    public void load(Reader reader) {
        watchlist.load(reader);
        Paging.leadingNumbers(reader, Tables.FILL_QUEUE).forEach(snapshot -> running.put(snapshot, 0L));
    }

    public Watchlist watchlist() {
        return watchlist;
    }

    public boolean anyRunning() {
        return !running.isEmpty();
    }

    /** Whether some snapshot may be unfilled, here or elsewhere. Nothing moves between shards meanwhile. */
    public boolean isWatching() {
        return anyRunning() || isSpread();
    }

    /** Whether the snapshots that may be unfilled reach over several shards. */
    public boolean isSpread() {
        return !watchlist.isEmpty();
    }

    public Custody custody(SpanningTransaction span) {
        return new Custody() {
            @Override
            public void requireVisible(long inode) {
                if (isSpread()) {
                    Clearance.requireComplete(span, inode);
                }
            }

            @Override
            public boolean admits(int shard) {
                return isSpread() ? watchlist.isKnownTo(shard) : !anyRunning();
            }
        };
    }

    public boolean hasRoom(boolean isAlone) {
        return running.size() < (isAlone || isSpread() ? MAX_RUNNING : 1);
    }

    /** The snapshots that this shard has work for, or had a moment ago. */
    public List<Long> busy() {
        return watchlist.snapshots().stream()
                .filter(snapshot -> running.containsKey(snapshot) || watchlist.wasBusy(snapshot))
                .toList();
    }

    /** What every request must be decided in. */
    public Transaction watch(SpanningTransaction span) {
        return isWatching() ? new WatchedTransaction(span, watchlist) : span;
    }

    /** Begins a snapshot of an inode in which nothing is claimed. The caller adds the result to its directory. */
    public Inode begin(Transaction transaction, Inode source, Place place, boolean readOnly) {
        long snapshot = ids.next(transaction);
        Inode top = cloner(transaction).draft(source, place, snapshot, snapshot, readOnly);
        if (source.stored().getEntries() > 0) {
            start(snapshot);
        }
        // If the snapshot lies inside its source, it first takes the directories on the way as they are without it.
        Lineage lineage = new Lineage(transaction);
        Place untaken;
        while ((untaken = lineage.firstUntaken(place, snapshot)) != null) {
            filler(transaction).fillName(untaken);
        }
        return top.with(top.stored().toBuilder().clearUncounted());
    }

    /** As the other, where there are several shards. A directory must be held for the snapshot of this number. */
    public Inode begin(SpanningTransaction span, long snapshot, Inode source, Place place, boolean readOnly) {
        Cloner cloner = clonerOver(span);
        span.require(cloner.countsOf(source.stored()));
        Inode top = cloner.draft(source, place, snapshot, snapshot, readOnly);
        if (source.isDirectory()) {
            span.onSealed(() -> start(snapshot));
        }
        return top.with(top.stored().toBuilder().clearUncounted());
    }

    /** Does what a try was waiting for, or a part of it. */
    public void fill(Transaction transaction, Unfilled wanted) {
        fill(transaction, filler(transaction), wanted.place());
    }

    /** As {@link #fill}, while {@link #isSpread}. */
    public void fillOver(SpanningTransaction span, Place place) {
        fill(span.local(), fillerOver(span), place);
    }

    /** Goes on with a file that has only some of its names, if there is one. Nothing else may be decided until then. */
    public boolean continueLinking(Transaction transaction) {
        Linkage linkage = transaction.get(Tables.LINKAGE, Key.EMPTY);
        if (linkage != null) {
            filler(transaction).link(linkage);
        }
        return linkage != null;
    }

    /** A bounded part of the background work. Snapshots take turns, so a small one is not kept behind a large one. */
    public void step(Transaction transaction) {
        step(transaction, filler(transaction), _ -> true).run();
    }

    /** As {@link #step}, while {@link #isSpread}. */
    public void stepOver(SpanningTransaction span) {
        Transaction local = span.local();
        span.onSealed(step(local, fillerOver(span), copy -> {
            boolean mayGoOn = local.writtenBytes() == 0 || local.get(Tables.INCOMPLETE, Key.of(copy)) == null;
            if (mayGoOn) {
                Clearance.requireComplete(span, copy);
            }
            return mayGoOn;
        }));
    }

    /** Lets the next snapshot have its turn, after a step that failed. */
    public void skip() {
        Map.Entry<Long, Long> first = running.pollFirstEntry();
        if (first != null) {
            running.put(first.getKey(), first.getValue());
        }
    }

    public RemoteCloning cloning(SpanningTransaction span) {
        return new RemoteCloning(span, this, clonerOver(span));
    }

    void start(long snapshot) {
        running.putIfAbsent(snapshot, 0L);
    }

    private static void fill(Reader reader, Filler filler, Place place) {
        if (!place.name().isEmpty() && !new Tree(reader).isFilled(place)) {
            filler.fillName(place);
        } else if (place.name().isEmpty() && reader.get(Tables.UNFILLED, Key.of(place.directory())) != null) {
            filler.fillPage(place.directory());
        }
    }

    /** Gives what to remember if the transaction is committed. */
    private Runnable step(Transaction transaction, Filler filler, LongPredicate isReady) {
        long snapshot = running.firstEntry().getKey();
        long done = running.firstEntry().getValue();
        while (!filler.isFull()) {
            List<Row<Empty>> next = transaction.scan(Tables.FILL_QUEUE, Key.of(snapshot), Key.of(snapshot, done), 1);
            // Only with the numbers of several shards can a directory join the queue behind this point.
            if (next.isEmpty() && (done == 0 || !isSpread())) {
                return () -> {
                    running.remove(snapshot);
                    watchlist.worked(snapshot);
                };
            }
            long directory = next.isEmpty() ? 0 : next.getFirst().key().longAt(Long.BYTES);
            if (next.isEmpty()) {
                done = 0;
            } else if (!isReady.test(directory)) {
                break;
            } else if (transaction.get(Tables.UNFILLED, Key.of(directory)) != null) {
                filler.fillPage(directory);
            } else if (filler.clearMarks(directory)) {
                transaction.delete(Tables.FILL_QUEUE, next.getFirst().key());
                done = directory;
            }
        }
        long reached = done;
        return () -> running.putLast(snapshot, reached);
    }

    private Filler filler(Transaction transaction) {
        return new Filler(transaction, null, cloner(transaction));
    }

    private Filler fillerOver(SpanningTransaction span) {
        return new Filler(span.local(), span, clonerOver(span));
    }

    private Cloner cloner(Transaction transaction) {
        return new Cloner(transaction, null, ids, new References(transaction, purger));
    }

    private Cloner clonerOver(SpanningTransaction span) {
        return new Cloner(span.local(), span, ids, new References(span, purger));
    }
}
