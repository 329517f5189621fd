package io.cairn.metadata.span;

import static io.cairn.metadata.stored.Unit.Grip.LOCK;
import static io.cairn.metadata.stored.Unit.Grip.PEEK;

import com.google.protobuf.ByteString;
import io.cairn.consensus.Key;
import io.cairn.metadata.state.Partitions;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.metadata.stored.Partition;
import io.cairn.metadata.stored.Unit;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** For one try: the entries and locators of the whole tree, as if one shard had them all. It shows no stub. */
final class Entries {
    /** Who has a directory's names. */
    record Holders(long directory, int home, @Nullable Partition partition) {
        int ownerOf(ByteString name) {
            return partition == null ? home : Partitions.ownerOf(partition, name);
        }

        Set<Integer> all() {
            return partition == null ? Set.of(home) : Partitions.holders(partition);
        }
    }

    /** What the try has written, where the shard's own rows do not show it. Null stands for a deletion. */
    final Map<Key, @Nullable EntryRecord> written = new HashMap<>();

    final Map<Long, Place> placed = new HashMap<>();

    /** The split directories whose deltas the try has put into their records. */
    final Set<Long> folded = new HashSet<>();

    /** By inode: the shard of each foreign one that the try has been shown. */
    final Map<Long, Integer> served = new HashMap<>();

    private final Sites sites;

    /** Of the directory that was last asked about, since a change asks several times. */
    private @Nullable Holders last;

    Entries(Sites sites) {
        this.sites = sites;
    }

    @Nullable
    Place locator(long number) {
        Place place = sites.local.get(Tables.LOCATORS, Key.of(number));
        if (place != null) {
            return place;
        }
        Foreign foreign = sites.find(number, 0);
        if (foreign == null) {
            if (number > 0) {
                sites.hand.foundGone(number);
            }
            return null;
        }
        place = placed.get(number);
        if (place == null) {
            place = foreign.inode().place();
            if (!foreign.allows(LOCK) && !holds(entry(place.key()), number)) {
                throw sites.hand.outdated();
            }
        }
        return place;
    }

    @Nullable
    EntryRecord entry(Key key) {
        if (written.containsKey(key)) {
            return written.get(key);
        }
        EntryRecord row = sites.local.get(Tables.ENTRIES, key);
        if (row != null) {
            return resolve(key, row, sites.self);
        }
        Foreign known = sites.knownAt(key);
        if (known != null) {
            // A file that has moved here since its peek is written with no lock, which would have shown the peek to be
            // old.
            if (!known.inode().isDirectory() && sites.owns(known.inode().number())) {
                throw sites.hand.outdated();
            }
            return show(known);
        }
        int owner = ownerOf(key);
        if (owner == sites.self) {
            return null;
        }
        row = sites.remote(owner)
                .get(
                        Tables.ENTRIES,
                        key,
                        Want.row(owner, Tables.ENTRIES, key, sites.onMiss).orShape());
        return row == null ? null : resolve(key, row, owner);
    }

    /** What a row that is stored in this shard stands for. */
    EntryRecord resolve(Key key, EntryRecord row, int shard) {
        if (row.hasAliasOf()) {
            return row;
        }
        if (row.hasAttributes() && shard == sites.self) {
            return withDeltas(row);
        }
        long number =
                row.hasStub() ? row.getStub().getInode() : row.getAttributes().getInode();
        EntryRecord own = shard == sites.self ? null : sites.local.get(Tables.ENTRIES, key);
        if (own != null && holds(own, number)) {
            return withDeltas(own);
        }
        Foreign foreign = sites.owns(number)
                ? null
                : sites.find(number, row.hasStub() ? row.getStub().getShard() : shard);
        if (foreign != null && foreign.inode().place().key().equals(key)) {
            return show(foreign);
        }
        if (foreign == null && !sites.owns(number)) {
            sites.hand.foundGone(number);
            String damage = "the record of inode " + number + " is missing. Run 'cairn fsck'";
            throw new UncheckedIOException(damage, new IOException(damage));
        }
        throw sites.hand.outdated();
    }

    /** The shard that has a name. The places without one belong to nobody, and so need no other shard. */
    int ownerOf(Key key) {
        long directory = key.longAt(0);
        if (directory <= 0) {
            return sites.self;
        }
        Holders holders = holdersOf(directory);
        return holders.partition() == null
                ? holders.home()
                : holders.ownerOf(Rows.placeOf(key).name());
    }

    Holders holdersOf(long directory) {
        Holders holders = last;
        if (holders == null || holders.directory() != directory) {
            Place place = directory <= 0 ? null : locator(directory);
            EntryRecord record = place == null ? null : entry(place.key());
            holders = new Holders(
                    directory,
                    served.getOrDefault(directory, sites.self),
                    record != null && record.hasPartition() ? record.getPartition() : null);
            last = holders;
        }
        return holders;
    }

    /** Call it when a directory may have changed its shard or its partition. */
    void forgetHolders() {
        last = null;
    }

    boolean isGathered(EntryRecord record) {
        long number = record.getAttributes().getInode();
        return record.hasPartition() && sites.hand.gathered.contains(number) && !folded.contains(number);
    }

    static List<Want> deltasOf(EntryRecord directory, Unit.Grip grip) {
        Key key = Key.of(directory.getAttributes().getInode());
        return Partitions.holders(directory.getPartition()).stream()
                .map(holder -> Want.row(holder, Tables.DELTAS, key, grip))
                .toList();
    }

    static boolean holds(@Nullable EntryRecord entry, long inode) {
        return entry != null && entry.getAttributes().getInode() == inode;
    }

    void discardWrites() {
        written.clear();
        placed.clear();
        folded.clear();
        last = null;
    }

    private EntryRecord show(Foreign foreign) {
        EntryRecord record = foreign.inode().stored();
        served.put(foreign.inode().number(), foreign.shard());
        if (isGathered(record) && !foreign.allows(PEEK)) {
            List<Want> wants = new ArrayList<>(deltasOf(record, PEEK));
            wants.add(Want.inode(foreign.shard(), foreign.inode().number(), PEEK));
            sites.require(wants);
            sites.requireGrip(foreign, PEEK);
        }
        return withDeltas(record);
    }

    private EntryRecord withDeltas(EntryRecord record) {
        if (!isGathered(record)) {
            return record;
        }
        List<Want> deltas = deltasOf(record, PEEK);
        sites.require(deltas);
        EntryRecord sum = record;
        for (Want want : deltas) {
            EntryRecord delta = sites.at(want.shard()).get(Tables.DELTAS, Key.of(want.subject()));
            sum = delta == null ? sum : Deltas.plus(sum, delta);
        }
        return sum;
    }
}
