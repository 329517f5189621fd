package io.cairn.metadata.snapshot;

import com.google.protobuf.Empty;
import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Row;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Ids;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.state.Unfilled;
import io.cairn.metadata.stored.Linkage;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.function.Supplier;

/** The snapshots that are still being copied, as one leader knows them. It may list some that are not. */
public final class Copies {
    private static final int MAX_RUNNING = 64;

    private final Ids ids;
    private final References.Purger purger;
    /** By snapshot, the one whose turn it is first: its queue has no directory up to this one. */
    private final SequencedMap<Long, Long> running = new LinkedHashMap<>();

    public Copies(Ids ids, References.Purger purger) {
        this.ids = ids;
        this.purger = purger;
    }

    public void load(Reader reader) {
        List<Row<Empty>> next = reader.scan(Tables.FILL_QUEUE, Key.EMPTY, null, 1);
        while (!next.isEmpty()) {
            long snapshot = next.getFirst().key().longAt(0);
            running.put(snapshot, 0L);
            next = reader.scan(Tables.FILL_QUEUE, Key.EMPTY, Key.of(snapshot, Long.MAX_VALUE), 1);
        }
    }

    public boolean anyRunning() {
        return !running.isEmpty();
    }

    public boolean hasRoom() {
        return running.size() < MAX_RUNNING;
    }

    /** What every request must be decided in. {@code before} gives the state without its writes. */
    public Transaction watch(Transaction transaction, Supplier<? extends Reader> before) {
        return running.isEmpty() ? transaction : new WatchedTransaction(transaction, before.get());
    }

    /** Begins a snapshot of an inode in which nothing is claimed. The caller adds the result to its directory. */
    public Inode begin(Transaction transaction, Inode source, Place place, boolean readOnly) {
        long snapshot = ids.next(transaction);
        Inode top = cloner(transaction).draft(source, place, snapshot, snapshot, readOnly);
        if (source.stored().getEntries() > 0) {
            running.put(snapshot, 0L);
        }
        // If the snapshot lies inside its source, it first takes the directories on the way as they are without it.
        Lineage lineage = new Lineage(transaction);
        Place untaken;
        while ((untaken = lineage.firstUntaken(place, other -> other == snapshot)) != null) {
            filler(transaction).fillName(untaken);
        }
        return top.with(top.stored().toBuilder().clearUncounted());
    }

    /** Does what a try was waiting for, or a part of it. */
    public void fill(Transaction transaction, Unfilled wanted) {
        Place place = wanted.place();
        if (place.name().isEmpty()) {
            filler(transaction).fillPage(place.directory());
        } else {
            filler(transaction).fillName(place);
        }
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
        long snapshot = running.firstEntry().getKey();
        long done = running.firstEntry().getValue();
        Filler filler = filler(transaction);
        while (!filler.isFull()) {
            // Directories get ever higher numbers, so none joins the queue behind this point.
            List<Row<Empty>> next = transaction.scan(Tables.FILL_QUEUE, Key.of(snapshot), Key.of(snapshot, done), 1);
            if (next.isEmpty()) {
                running.remove(snapshot);
                return;
            }
            long directory = next.getFirst().key().longAt(Long.BYTES);
            if (transaction.get(Tables.UNFILLED, Key.of(directory)) != null) {
                filler.fillPage(directory);
            } else if (filler.clearMarks(directory)) {
                transaction.delete(Tables.FILL_QUEUE, next.getFirst().key());
                done = directory;
            }
        }
        running.putLast(snapshot, done);
    }

    private Filler filler(Transaction transaction) {
        return new Filler(transaction, cloner(transaction));
    }

    private Cloner cloner(Transaction transaction) {
        return new Cloner(transaction, ids, new References(transaction, purger));
    }
}
