package io.cairn.metadata.span;

import static io.cairn.metadata.stored.Unit.Grip.LOCK;
import static io.cairn.metadata.stored.Unit.Grip.PEEK;
import static io.cairn.metadata.stored.Unit.Grip.RESHAPE;
import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.Empty;
import io.cairn.consensus.Key;
import io.cairn.metadata.state.Partitions;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.metadata.stored.Stub;
import io.cairn.metadata.stored.Unit;
import io.cairn.protocol.map.Births;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns a write to the whole tree's entries into the rows of records, stubs and deltas, once it has their locks. */
final class EntryWriter {
    private final Sites sites;
    private final Entries entries;
    private final Departures departures;

    EntryWriter(Sites sites, Entries entries, Departures departures) {
        this.sites = sites;
        this.entries = entries;
        this.departures = departures;
    }

    /** Null deletes. */
    void write(Key key, @Nullable EntryRecord after) {
        EntryRecord before = entries.entry(key);
        if (after != null && after.hasAttributes() && before != null && Entries.holds(before, numberOf(after))) {
            update(key, before, after);
            return;
        }
        int owner = entries.ownerOf(key);
        if (owner != sites.self) {
            sites.require(List.of(Want.row(owner, Tables.ENTRIES, key, LOCK)));
        }
        boolean isLocal = owner == sites.self;
        if (before != null && before.hasAttributes()) {
            int home = lock(before, true);
            sites.at(home).delete(Tables.ENTRIES, key);
            isLocal &= home == sites.self;
        }
        int home = after != null && after.hasAttributes() ? homeOf(numberOf(after), gripToMove(after)) : owner;
        if (after != null && after.hasAttributes() && (home != sites.self || owner != sites.self)) {
            requirePlaced(numberOf(after), key);
        }
        if (after == null) {
            sites.at(owner).delete(Tables.ENTRIES, key);
        } else {
            sites.at(home).put(Tables.ENTRIES, key, after);
            if (home != owner && key.longAt(0) > 0) {
                sites.at(owner).put(Tables.ENTRIES, key, stubFor(after, home));
            }
        }
        if (isLocal && home == sites.self) {
            entries.written.remove(key);
        } else {
            entries.written.put(key, after);
        }
    }

    void place(long inode, Place place) {
        int home = homeOf(inode, LOCK);
        sites.at(home).put(Tables.LOCATORS, Key.of(inode), place);
        if (home != sites.self) {
            entries.placed.put(inode, place);
        }
    }

    void destroy(long inode) {
        if (!sites.owns(inode)) {
            throw new IllegalStateException("only its own shard destroys inode " + inode);
        }
        sites.local.delete(Tables.LOCATORS, Key.of(inode));
        if (Births.shardOf(inode) != sites.self) {
            sites.local.put(Tables.DEPARTED, Key.of(inode), Empty.getDefaultInstance());
            departures.noted();
        }
    }

    /** The shard of an inode that is about to be written. One that does not exist yet is born here. */
    int homeOf(long inode, Unit.Grip grip) {
        Foreign foreign = inode == sites.newborn || sites.owns(inode) ? null : sites.find(inode, 0);
        if (foreign == null) {
            return sites.self;
        }
        sites.requireGrip(foreign, grip);
        return foreign.shard();
    }

    /** A listing may have shown the inode under a name that it has left since. One that moves has its locator first. */
    private void requirePlaced(long inode, Key key) {
        Place place = sites.owns(inode) || sites.known(inode) != null ? entries.locator(inode) : null;
        if (place != null && !place.key().equals(key)) {
            throw sites.hand.outdated();
        }
    }

    private void update(Key key, EntryRecord before, EntryRecord after) {
        boolean reshapes = Shapes.isDirectory(before) && !Shapes.areSame(before, after);
        long number = numberOf(after);
        Foreign foreign = entries.served.containsKey(number) ? sites.known(number) : null;
        if (foreign != null && !foreign.allows(PEEK) && !reshapes && count(after)) {
            return;
        }
        int home = foreign == null && !reshapes && !entries.isGathered(before) ? sites.self : lock(before, reshapes);
        sites.at(home).put(Tables.ENTRIES, key, after);
        if (home != sites.self || entries.written.containsKey(key)) {
            entries.written.put(key, after);
        }
    }

    /** A copy reads as zero, so what is written to it is a delta. Returns false if this shard can keep none. */
    private boolean count(EntryRecord copy) {
        if (Deltas.plus(Deltas.NONE, copy).equals(Deltas.NONE)) {
            return true;
        }
        if (!copy.hasPartition() || !Partitions.holders(copy.getPartition()).contains(sites.self)) {
            return false;
        }
        Key key = Key.of(numberOf(copy));
        EntryRecord delta = requireNonNullElse(sites.local.get(Tables.DELTAS, key), Deltas.NONE);
        sites.local.put(Tables.DELTAS, key, Deltas.plus(delta, copy));
        return true;
    }

    /** Readies a record to be replaced, and gives its shard. If it was read with its deltas, those go. */
    private int lock(EntryRecord record, boolean reshapes) {
        long number = numberOf(record);
        boolean folds = entries.isGathered(record);
        int home = homeOf(number, reshapes || folds ? gripToMove(record) : LOCK);
        if (folds) {
            if (home == sites.self) {
                sites.local.reshape(List.of(number)); // That voids the sums which others are gathering.
            }
            List<Want> deltas = Entries.deltasOf(record, LOCK);
            sites.require(deltas);
            deltas.forEach(delta -> sites.at(delta.shard()).delete(Tables.DELTAS, Key.of(number)));
            entries.folded.add(number);
        }
        if (Shapes.isDirectory(record)) {
            entries.forgetHolders();
        }
        return home;
    }

    private static Unit.Grip gripToMove(EntryRecord record) {
        return Shapes.isDirectory(record) ? RESHAPE : LOCK;
    }

    private static long numberOf(EntryRecord record) {
        return record.getAttributes().getInode();
    }

    private static EntryRecord stubFor(EntryRecord record, int shard) {
        return EntryRecord.newBuilder()
                .setStub(Stub.newBuilder()
                        .setInode(numberOf(record))
                        .setShard(shard)
                        .setIsDirectory(Shapes.isDirectory(record)))
                .build();
    }
}
