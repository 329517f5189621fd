package io.cairn.metadata.span;

import static io.cairn.metadata.stored.Unit.Grip.LOCK;

import io.cairn.consensus.Key;
import io.cairn.consensus.Row;
import io.cairn.consensus.Table;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.protocol.map.Births;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** For one try: takes each row to the shard that has it. */
final class WholeTree {
    final Entries entries;
    final Listing listing;

    private final Sites sites;
    private final EntryWriter writer;

    WholeTree(Sites sites, Departures departures) {
        this.sites = sites;
        this.entries = new Entries(sites);
        this.writer = new EntryWriter(sites, entries, departures);
        this.listing = new Listing(sites, entries);
    }

    <V> @Nullable V get(Table<V> table, Key key) {
        Object value = switch (Homes.of(table)) {
            case LOCAL -> sites.local.get(table, key);
            case ENTRY -> entries.entry(key);
            case LOCATOR -> entries.locator(key.longAt(0));
            case SATELLITE -> siteOfInode(key.longAt(0)).get(table, key);
            case BIRTH, VERSION -> {
                int shard = birthOf(table, key);
                yield shard == sites.self
                        ? sites.local.get(table, key)
                        : sites.remote(shard).get(table, key, Want.row(shard, table, key, sites.onMiss));
            }
        };
        return value == null ? null : Rows.<V>cast(value);
    }

    /** For a prefix of 8 bytes. */
    <V> List<Row<V>> scan(Table<V> table, Key prefix, @Nullable Key after, int limit) {
        return switch (Homes.of(table)) {
            case LOCAL, LOCATOR, VERSION -> sites.local.scan(table, prefix, after, limit);
            case ENTRY -> Rows.<List<Row<V>>>cast(listing.scan(prefix.longAt(0), after, limit));
            case SATELLITE -> siteOfInode(prefix.longAt(0)).scan(table, prefix, after, limit);
            case BIRTH -> sites.at(birthOf(table, prefix)).scan(table, prefix, after, limit);
        };
    }

    <V> void put(Table<V> table, Key key, V value) {
        switch (Homes.of(table)) {
            case ENTRY -> writer.write(key, (EntryRecord) value);
            case LOCATOR -> writer.place(key.longAt(0), (Place) value);
            default -> lockedSiteOf(table, key).put(table, key, value);
        }
    }

    void delete(Table<?> table, Key key) {
        switch (Homes.of(table)) {
            case ENTRY -> writer.write(key, null);
            case LOCATOR -> writer.destroy(key.longAt(0));
            default -> lockedSiteOf(table, key).delete(table, key);
        }
    }

    private Transaction siteOfInode(long inode) {
        Foreign foreign = sites.owns(inode) ? null : sites.find(inode, 0);
        return foreign == null ? sites.local : sites.remote(foreign.shard());
    }

    private int birthOf(Table<?> table, Key key) {
        long id = Homes.idIn(table, key);
        return id <= 0 ? sites.self : Births.shardOf(id);
    }

    private Transaction lockedSiteOf(Table<?> table, Key key) {
        return switch (Homes.of(table)) {
            case LOCAL, ENTRY, LOCATOR -> sites.local;
            case SATELLITE -> sites.at(writer.homeOf(key.longAt(0), LOCK));
            case BIRTH, VERSION -> {
                int shard = birthOf(table, key);
                if (shard != sites.self) {
                    sites.require(List.of(Want.row(shard, table, key, LOCK)));
                }
                yield sites.at(shard);
            }
        };
    }
}
