package io.cairn.metadata.span;

import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Row;
import io.cairn.consensus.Table;
import io.cairn.metadata.capability.Observer;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Partitions;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.protocol.map.Births;
import io.cairn.protocol.wire.Attributes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The tree as far as one member can tell it from what it has applied: the shard's own rows, and its copies of shape. */
public final class StaleView implements Reader, Observer {
    /** The read needs more than that. */
    public static final class Beyond extends RuntimeException {
        private static final long serialVersionUID = 1;

        private final int shard;

        private Beyond(int shard) {
            super(null, null, false, false);
            this.shard = shard;
        }

        /** The one that knows better, or 0 if only a leader can put the answer together. */
        public int shard() {
            return shard;
        }
    }

    private final int self;
    private final Reader reader;
    private final boolean alone;

    public StaleView(int shard, Reader reader) {
        this.self = shard;
        this.reader = reader;
        this.alone = Links.isAlone(shard, reader);
    }

    @Override
    public <V> @Nullable V get(Table<V> table, Key key) {
        V own = reader.get(table, key);
        if (!alone && own == null && table.id() == Tables.LOCATORS.id()) {
            Place place = foreignPlace(key.longAt(0));
            return place == null ? null : Rows.<V>cast(place);
        }
        if (!alone && table.id() == Tables.ENTRIES.id()) {
            EntryRecord entry = entry(key, (EntryRecord) own);
            return entry == null ? null : Rows.<V>cast(entry);
        }
        return own;
    }

    @Override
    public <V> List<Row<V>> scan(Table<V> table, Key prefix, @Nullable Key after, int limit) {
        List<Row<V>> rows = reader.scan(table, prefix, after, limit);
        for (Row<V> row : rows) {
            if (row.value() instanceof EntryRecord entry
                    && (entry.hasStub() || (!alone && entry.hasAliasOf() && !owns(entry.getAliasOf())))) {
                throw new Beyond(0);
            }
        }
        return rows;
    }

    @Override
    public void missedNameIn(Inode directory) {}

    @Override
    public Inode show(Inode inode) {
        if (inode.stored().hasPartition()) {
            throw new Beyond(0);
        }
        Foreign copy = copyOf(inode);
        if (copy != null) {
            throw new Beyond(copy.shard());
        }
        return inode;
    }

    @Override
    public Attributes glance(Inode directory) {
        return directory.stored().hasPartition()
                ? directory.attributes().toBuilder().clearVersion().build()
                : directory.attributes();
    }

    private @Nullable Place foreignPlace(long inode) {
        Foreign copy = StoredCopies.find(reader, inode);
        if (copy != null) {
            return copy.inode().place();
        }
        Long forward = reader.get(Tables.FORWARDS, Key.of(inode));
        int lead = forward == null ? Births.shardOf(inode) : forward.intValue();
        if (inode > 0 && lead != self) {
            throw new Beyond(lead);
        }
        return null;
    }

    private @Nullable EntryRecord entry(Key key, @Nullable EntryRecord own) {
        if (own != null && !own.hasStub()) {
            return own;
        }
        Foreign copy = StoredCopies.at(reader, key);
        if (copy != null) {
            return copy.inode().stored();
        }
        int shard = own == null ? ownerOf(Rows.placeOf(key)) : own.getStub().getShard();
        if (shard != self) {
            throw new Beyond(shard);
        }
        return null;
    }

    private int ownerOf(Place name) {
        Place place = name.directory() <= 0 ? null : get(Tables.LOCATORS, Key.of(name.directory()));
        EntryRecord record = place == null ? null : get(Tables.ENTRIES, place.key());
        if (place == null || record == null) {
            return self;
        }
        Foreign copy = copyOf(new Inode(place, record));
        int home = copy == null ? self : copy.shard();
        return record.hasPartition() ? Partitions.ownerOf(record.getPartition(), name.name()) : home;
    }

    /** Only a copy has no version. */
    private @Nullable Foreign copyOf(Inode inode) {
        if (inode.attributes().getVersion() != 0) {
            return null;
        }
        Foreign copy = StoredCopies.find(reader, inode.number());
        if (copy == null) {
            throw new Beyond(0); // Its drop was applied between two reads.
        }
        return copy;
    }

    private boolean owns(long inode) {
        return reader.get(Tables.LOCATORS, Key.of(inode)) != null;
    }
}
