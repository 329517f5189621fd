package io.cairn.metadata.snapshot;

import com.google.protobuf.Empty;
import io.cairn.consensus.Key;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.space.Records;
import io.cairn.metadata.space.Weights;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.span.Want;
import io.cairn.metadata.state.Ids;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.metadata.stored.Filling;
import io.cairn.metadata.stored.Incomplete;
import io.cairn.metadata.stored.InodeSet;
import io.cairn.metadata.stored.XattrSet;
import io.cairn.protocol.map.Births;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Content;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Copies one inode. A file's copy shares its objects, and a directory's starts unfilled. */
final class Cloner {
    private final Transaction transaction;
    private final @Nullable SpanningTransaction span;
    private final Ids ids;
    private final References references;

    /** The transaction has this shard's own rows. The references may lie in others, if there is a span. */
    Cloner(Transaction transaction, @Nullable SpanningTransaction span, Ids ids, References references) {
        this.transaction = transaction;
        this.span = span;
        this.ids = ids;
        this.references = references;
    }

    /** Whether {@link #await} may end the try. */
    boolean mustWaitFor(EntryRecord source) {
        return source.hasPartition()
                || (source.getIsCopy()
                        && transaction.get(
                                        Tables.INCOMPLETE,
                                        Key.of(source.getAttributes().getInode()))
                                != null);
    }

    /** Ends the try unless the record is complete, and a split directory's counters are at hand. */
    void await(EntryRecord source) {
        if (span != null && mustWaitFor(source)) {
            Clearance.requireComplete(span, source.getAttributes().getInode());
            exact(Records.inode(transaction, source.getAttributes().getInode()));
        }
    }

    /** The locks in other shards that the copy of a file needs. */
    List<Want> countsOf(EntryRecord source) {
        Inode inode = new Inode(Place.ROOT, source);
        return span == null || !inode.isFile() ? List.of() : ForeignCounts.toShare(span.shard(), inode.content());
    }

    /** Stores the copy as an entry of an unfilled directory, whose counts and times are right already. */
    void cloneInto(Inode source, Place place, Filling directory) {
        cloneInto(source, place, directory, true);
    }

    /** As the other, for any of a file's names. The totals that were copied count it only at its first. */
    Inode cloneInto(Inode source, Place place, Filling directory, boolean isFirstName) {
        Inode draft = draft(source, place, ids.next(transaction), directory.getSnapshot(), directory.getReadOnly());
        Inode copy = isFirstName ? draft : draft.with(draft.stored().toBuilder().setUncounted(true));
        transaction.put(Tables.ENTRIES, place.key(), copy.stored());
        transaction.put(Tables.LOCATORS, Key.of(copy.number()), place);
        return copy;
    }

    /** Counts a further name of a file's copy. The entry is for the shard of that name to store. */
    void addName(Inode file, Place place) {
        Inode linked = file.with(
                file.attributes().toBuilder().setLinks(file.attributes().getLinks() + 1));
        transaction.put(Tables.ENTRIES, file.place().key(), linked.stored());
        transaction.put(Tables.ALIASES, Tree.aliasKey(file.number(), place), Empty.getDefaultInstance());
    }

    /** A copy with one name. All is stored but its entry and its locator. */
    Inode draft(Inode original, Place place, long number, long snapshot, boolean readOnly) {
        Inode source = exact(original);
        Attributes.Builder attributes =
                source.attributes().toBuilder().setInode(number).setVersion(1).setReadOnly(readOnly);
        if (!source.isDirectory()) {
            attributes.setLinks(1);
        }
        EntryRecord.Builder record =
                Weights.asCopy(source.stored().toBuilder()).clearClaims().setAttributes(attributes);
        if (source.isFile()) {
            record.setContent(share(source, number).toByteString());
        } else if (record.getEntries() > 0) {
            Filling.Builder filling = Filling.newBuilder()
                    .setSnapshot(snapshot)
                    .setReadOnly(readOnly)
                    .setSource(source.number());
            if (record.hasPartition()) {
                leaveIncomplete(
                        snapshot,
                        number,
                        Incomplete.newBuilder().setMirror(filling.setPartition(record.getPartition())));
            }
            leaveUnfilled(number, filling.build());
        }
        XattrSet xattrs = attributes.getHasXattrs() ? transaction.get(Tables.XATTRS, Key.of(source.number())) : null;
        if (xattrs != null) {
            transaction.put(Tables.XATTRS, Key.of(number), xattrs);
        }
        return new Inode(place, record.build());
    }

    /** For a directory that now has all its entries. */
    void filled(long copy, Filling filling) {
        transaction.delete(Tables.UNFILLED, Key.of(copy));
        List<Long> others = new Lineage(transaction)
                .copiesOf(filling.getSource()).stream()
                        .filter(other -> other != copy)
                        .toList();
        if (others.isEmpty()) {
            transaction.delete(Tables.COPIES, Key.of(filling.getSource()));
        } else {
            transaction.put(
                    Tables.COPIES,
                    Key.of(filling.getSource()),
                    InodeSet.newBuilder().addAllInodes(others).build());
        }
    }

    void leaveIncomplete(long snapshot, long copy, Incomplete.Builder incomplete) {
        transaction.put(Tables.INCOMPLETE, Key.of(copy), incomplete.build());
        transaction.put(Tables.FILL_QUEUE, Key.of(snapshot, copy), Empty.getDefaultInstance());
    }

    void leaveUnfilled(long copy, Filling filling) {
        InodeSet.Builder copies =
                InodeSet.newBuilder().addAllInodes(new Lineage(transaction).copiesOf(filling.getSource()));
        transaction.put(
                Tables.COPIES,
                Key.of(filling.getSource()),
                copies.addInodes(copy).build());
        transaction.put(Tables.UNFILLED, Key.of(copy), filling);
        transaction.put(Tables.FILL_QUEUE, Key.of(filling.getSnapshot(), copy), Empty.getDefaultInstance());
    }

    /** The source keeps its version, since what a client has cached of it still leads to the same objects. */
    private Content share(Inode source, long number) {
        Content content = source.content();
        if (content.getWrittenCount() == 0) {
            return Content.newBuilder()
                    .setId(number)
                    .setLayout(content.getLayout())
                    .build();
        }
        Content frozen = references.share(content, source.attributes().getSize(), () -> ids.next(transaction));
        new Families(span == null ? transaction : span.at(Births.shardOf(content.getId()))).join(number, content);
        if (frozen.getGeneration() != content.getGeneration()) {
            transaction.put(
                    Tables.ENTRIES,
                    source.place().key(),
                    source.with(frozen.toBuilder()).stored());
        }
        return frozen.toBuilder().setGeneration(number).clearGranted().build();
    }

    private Inode exact(Inode source) {
        if (span == null || !source.stored().hasPartition()) {
            return source;
        }
        span.requireExact(source);
        return Records.inode(span, source.number());
    }
}
