package io.cairn.metadata.snapshot;

import com.google.protobuf.ByteString;
import com.google.protobuf.Empty;
import io.cairn.consensus.Key;
import io.cairn.consensus.Row;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.metadata.stored.Filling;
import io.cairn.metadata.stored.Linkage;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies entries into the unfilled directories of snapshots, as far as one transaction goes. What a snapshot has not
 * taken yet has not changed since its cut, so the source is read as it is now.
 *
 * <p>Each call makes progress, but may fill something else that has to come first.
 */
final class Filler {
    private static final Logger LOG = LoggerFactory.getLogger(Filler.class);

    private static final int PAGE = 1024;
    /** Leaves room for one more inode of the largest kind. */
    private static final int FULL_BYTES = Transaction.MAX_BYTES / 8;

    private final Transaction transaction;
    private final @Nullable SpanningTransaction span;
    private final Cloner cloner;
    private final Tree tree;
    private final Lineage lineage;
    private int rowsRead;
    private boolean stopped;

    /** @param span null unless the snapshots reach over several shards */
    Filler(Transaction transaction, @Nullable SpanningTransaction span, Cloner cloner) {
        this.transaction = transaction;
        this.span = span;
        this.cloner = cloner;
        this.tree = new Tree(transaction);
        this.lineage = new Lineage(transaction);
    }

    boolean isFull() {
        return stopped || transaction.writtenBytes() >= FULL_BYTES || rowsRead >= 2 * PAGE;
    }

    /** For a name that is not filled. */
    void fillName(Place place) {
        Filling filling = lineage.fillingOf(place.directory());
        Place origin = new Place(filling.getSource(), place.name());
        if (!tree.isFilled(origin)) {
            fillName(origin);
            return;
        }
        EntryRecord entry = transaction.get(Tables.ENTRIES, origin.key());
        if (span != null && entry != null) {
            Handover handover = new Handover(span, cloner, place.directory(), filling);
            handover.prepare(List.of(new Row<>(origin.key(), entry)), true);
            handover.take(place.name(), entry);
            markFilled(place);
            return;
        }
        Inode source = resolve(origin, entry);
        if (source != null && Lineage.hasSeveralNames(source)) {
            fillLinked(source, place, filling);
            return;
        }
        if (source != null) {
            cloner.cloneInto(source, place, filling);
        }
        markFilled(place);
    }

    /** For a directory that is unfilled. */
    void fillPage(long directory) {
        Filling filling = lineage.fillingOf(directory);
        long source = filling.getSource();
        Filling ofSource = transaction.get(Tables.UNFILLED, Key.of(source));
        if (ofSource != null && Tree.hasPassed(filling, ofSource.getThrough())) {
            fillPage(source);
            return;
        }
        List<Row<EntryRecord>> rows =
                transaction.scan(Tables.ENTRIES, Key.of(source), new Place(source, filling.getThrough()).key(), PAGE);
        ByteString through = filling.getThrough();
        List<Row<EntryRecord>> due = rows.stream()
                .takeWhile(row -> ofSource == null || Tree.hasPassed(ofSource, Tree.nameOf(row)))
                .toList();
        Handover handover = span == null ? null : new Handover(span, cloner, directory, filling);
        int ready = handover == null ? due.size() : handover.prepare(due, transaction.writtenBytes() == 0);
        for (Row<EntryRecord> row : due.subList(0, ready)) {
            ByteString name = Tree.nameOf(row);
            rowsRead++;
            if (handover != null) {
                handover.take(name, row.value());
            }
            boolean done = handover != null || fillInTurn(new Place(directory, name), row.value(), filling, through);
            through = done ? name : through;
            if (isFull()) {
                advance(directory, filling, through);
                return;
            }
        }
        stopped = ready < due.size();
        if (stopped || due.size() == PAGE) {
            advance(directory, filling, through);
        } else if (ofSource != null) {
            advance(directory, filling, ofSource.getThrough());
        } else {
            cloner.filled(directory, filling);
        }
    }

    /** For a directory that is filled. Returns whether it has no marks left. */
    boolean clearMarks(long directory) {
        List<Row<Empty>> marks = transaction.scan(Tables.FILLED_NAMES, Key.of(directory), null, PAGE);
        marks.forEach(mark -> transaction.delete(Tables.FILLED_NAMES, mark.key()));
        return marks.size() < PAGE;
    }

    /**
     * Gives a file's copy all the names that it has in the snapshot, so that its link count is right before anybody sees
     * it. Returns false if the transaction is full first; the rest is then on record.
     */
    boolean link(Linkage start) {
        Linkage.Builder linkage = start.toBuilder();
        Inode source = find(start.getSource());
        if (source != null && !(linkName(source, source.place(), linkage) && linkAliases(source, linkage))) {
            transaction.put(Tables.LINKAGE, Key.EMPTY, linkage.build());
            return false;
        }
        transaction.delete(Tables.LINKAGE, Key.EMPTY);
        return true;
    }

    /** Fills the name that follows {@code through}. Returns false if it is left for a linkage to finish. */
    private boolean fillInTurn(Place place, EntryRecord entry, Filling filling, ByteString through) {
        if (transaction.get(Tables.FILLED_NAMES, place.key()) != null) {
            return true;
        }
        Inode source = resolve(new Place(filling.getSource(), place.name()), entry);
        if (source != null && Lineage.hasSeveralNames(source)) {
            advance(place.directory(), filling, through);
            return fillLinked(source, place, filling);
        }
        if (source != null) {
            cloner.cloneInto(source, place, filling);
        }
        return true;
    }

    private boolean fillLinked(Inode source, Place place, Filling filling) {
        boolean done = link(Linkage.newBuilder()
                .setSnapshot(filling.getSnapshot())
                .setSource(source.number())
                .build());
        if (done) {
            markFilled(place); // It is already, unless the source's names are damaged.
        }
        return done;
    }

    private boolean linkAliases(Inode source, Linkage.Builder linkage) {
        while (true) {
            Place after = linkage.getAfter().isEmpty()
                    ? null
                    : Place.fromBytes(linkage.getAfter().toByteArray());
            List<Place> names = tree.aliases(source.number(), after, PAGE);
            for (Place name : names) {
                if (!linkName(source, name, linkage)) {
                    return false;
                }
                linkage.setAfter(ByteString.copyFrom(name.toBytes()));
            }
            if (names.size() < PAGE) {
                return true;
            }
        }
    }

    /** Makes the directories on the way too. A name outside the snapshot has nothing untaken. */
    private boolean linkName(Inode source, Place name, Linkage.Builder linkage) {
        while (true) {
            Place place = lineage.firstUntaken(name, linkage.getSnapshot());
            if (place == null || isFull()) {
                return place == null;
            }
            Filling filling = lineage.fillingOf(place.directory());
            if (filling.getSource() != name.directory()) {
                fillName(place);
                continue;
            }
            Inode copy = linkage.getCopy() == 0 ? null : find(linkage.getCopy());
            if (copy == null) {
                linkage.setCopy(cloner.cloneInto(source, place, filling, name.equals(source.place()))
                        .number());
            } else {
                cloner.addName(copy, place);
                transaction.put(
                        Tables.ENTRIES,
                        place.key(),
                        EntryRecord.newBuilder().setAliasOf(copy.number()).build());
            }
            markFilled(place);
        }
    }

    private void advance(long directory, Filling filling, ByteString through) {
        transaction.put(
                Tables.UNFILLED,
                Key.of(directory),
                filling.toBuilder().setThrough(through).build());
    }

    private void markFilled(Place place) {
        transaction.put(Tables.FILLED_NAMES, place.key(), Empty.getDefaultInstance());
    }

    private @Nullable Inode resolve(Place place, @Nullable EntryRecord entry) {
        if (entry == null) {
            return null;
        }
        return entry.hasAliasOf() ? find(entry.getAliasOf()) : new Inode(place, entry);
    }

    /** Damage must not hold up the rest of the copy, nor the source's writers. */
    private @Nullable Inode find(long number) {
        try {
            return tree.referenced(number);
        } catch (Refusal damaged) {
            LOG.error("A snapshot goes without a file: {}", damaged.getMessage());
            return null;
        }
    }
}
