package io.cairn.metadata.span;

import static io.cairn.metadata.stored.Unit.Grip.PEEK;

import io.cairn.consensus.Key;
import io.cairn.consensus.Row;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.stored.EntryRecord;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** For one try: pages of a directory, merged from the shards that have its names, with the inodes that live in others. */
final class Listing {
    /** Each holder is asked for its share of a page, a quarter more and this, since hashes do not fall evenly. */
    private static final int SLACK = 16;

    private record Stored(Key key, EntryRecord row, int shard) {}

    private final Sites sites;
    private final Entries entries;

    /** The inodes that came whole in other shards' pages. */
    private final Set<Long> listed = new HashSet<>();

    Listing(Sites sites, Entries entries) {
        this.sites = sites;
        this.entries = entries;
    }

    boolean hasShown(long inode) {
        return listed.contains(inode);
    }

    List<Row<EntryRecord>> scan(long directory, @Nullable Key after, int limit) {
        List<Stored> page = merge(entries.holdersOf(directory), after, limit);
        sites.require(
                page.stream().map(this::wantOf).flatMap(Stream::ofNullable).toList());
        List<Row<EntryRecord>> rows = new ArrayList<>(page.size());
        for (Stored stored : page) {
            rows.add(new Row<>(stored.key(), resolve(stored)));
        }
        return rows;
    }

    private List<Stored> merge(Entries.Holders holders, @Nullable Key after, int limit) {
        Set<Integer> shards = holders.all();
        Key prefix = Key.of(holders.directory());
        if (shards.size() == 1 && holders.partition() == null) {
            return sites.at(holders.home()).scan(Tables.ENTRIES, prefix, after, limit).stream()
                    .map(row -> new Stored(row.key(), row.value(), holders.home()))
                    .toList();
        }
        int share = (int) Math.min(limit, limit * 5L / (4L * shards.size()) + SLACK);
        NavigableMap<Key, Stored> merged = new TreeMap<>();
        for (Key cursor = after; merged.size() < limit; ) {
            Key from = cursor;
            sites.require(shards.stream()
                    .map(shard -> Want.page(shard, Tables.ENTRIES, holders.directory(), from, share, PEEK))
                    .toList());
            cursor = null;
            for (int shard : shards) {
                List<Row<EntryRecord>> rows = sites.at(shard).scan(Tables.ENTRIES, prefix, from, share);
                for (Row<EntryRecord> row : rows) {
                    // The others are records whose names are stubs in another shard.
                    if (holders.ownerOf(Tree.nameOf(row)) == shard) {
                        merged.put(row.key(), new Stored(row.key(), row.value(), shard));
                    }
                }
                if (rows.size() == share
                        && (cursor == null || rows.getLast().key().compareTo(cursor) < 0)) {
                    cursor = rows.getLast().key();
                }
            }
            if (cursor == null) {
                break;
            }
            merged.tailMap(cursor, false).clear();
        }
        return merged.values().stream().limit(limit).toList();
    }

    private @Nullable Want wantOf(Stored stored) {
        EntryRecord row = stored.row();
        if (row.hasAliasOf()) {
            return sites.wantOf(row.getAliasOf(), 0, PEEK);
        }
        return row.hasStub()
                ? sites.wantOf(row.getStub().getInode(), row.getStub().getShard(), PEEK)
                : null;
    }

    private EntryRecord resolve(Stored stored) {
        EntryRecord row = stored.row();
        EntryRecord written = entries.written.get(stored.key());
        if (written != null) {
            return written;
        }
        if (stored.shard() != sites.self && row.hasAttributes() && !row.hasPartition()) {
            listed.add(row.getAttributes().getInode());
            entries.served.put(row.getAttributes().getInode(), stored.shard());
            return row;
        }
        EntryRecord pointedTo = row.hasStub() ? recordOf(row.getStub().getInode()) : null;
        return pointedTo == null || pointedTo.hasPartition()
                ? entries.resolve(stored.key(), row, stored.shard())
                : pointedTo;
    }

    /** It may have been renamed since its stub was read, as between a readdir and a stat. To start over might never end. */
    private @Nullable EntryRecord recordOf(long inode) {
        Place own = sites.local.get(Tables.LOCATORS, Key.of(inode));
        if (own != null) {
            return sites.local.get(Tables.ENTRIES, own.key());
        }
        Foreign foreign = sites.known(inode);
        if (foreign == null) {
            return null;
        }
        entries.served.put(inode, foreign.shard());
        return foreign.inode().stored();
    }
}
