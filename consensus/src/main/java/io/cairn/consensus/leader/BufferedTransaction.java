package io.cairn.consensus.leader;

import io.cairn.consensus.Key;
import io.cairn.consensus.Row;
import io.cairn.consensus.Table;
import io.cairn.consensus.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Buffers its writes over the leader's state, and notes the latest batch that it has read from. */
final class BufferedTransaction implements Transaction {
    private final NavigableMap<Address, Write> writes = new TreeMap<>();
    private final LeaderState state;
    private final long version;
    private long latestBatchRead;
    private long writtenBytes;

    BufferedTransaction(LeaderState state, long version) {
        this.state = state;
        this.version = version;
    }

    @Override
    public <V> @Nullable V get(Table<V> table, Key key) {
        Address address = new Address(table, key);
        Write write = writes.get(address);
        if (write == null) {
            write = state.inFlight().get(address);
        }
        return write == null ? state.cache().get(table, address) : read(write);
    }

    @Override
    public <V> List<Row<V>> scan(Table<V> table, Key prefix, @Nullable Key after, int limit) {
        Range range = Range.of(table, prefix, after);
        NavigableMap<Address, Write> overlay = new TreeMap<>(range.within(state.inFlight()));
        overlay.putAll(range.within(writes));
        Merge<V> merge = new Merge<>(overlay, limit);
        state.store().scan(table, range, merge::addStored);
        merge.addOverlayUpTo(null);
        return merge.rows;
    }

    @Override
    public <V> void put(Table<V> table, Key key, V value) {
        write(table, key, Write.put(table, value));
    }

    @Override
    public void delete(Table<?> table, Key key) {
        write(table, key, Write.delete(table));
    }

    @Override
    public long writtenBytes() {
        return writtenBytes;
    }

    @Override
    public void discardWrites() {
        writes.clear();
        writtenBytes = 0;
    }

    Map<Address, Write> writes() {
        return writes;
    }

    long latestBatchRead() {
        return latestBatchRead;
    }

    boolean belongsTo(LeaderState leaderState) {
        return state.equals(leaderState);
    }

    /** How many writing transactions had been committed when this one began. */
    long version() {
        return version;
    }

    private void write(Table<?> table, Key key, Write write) {
        writes.put(new Address(table, key), write);
        writtenBytes += Changes.sizeOf(key, write);
    }

    @SuppressWarnings("TypeParameterUnusedInFormals") // As Write.value.
    private <V> @Nullable V read(Write write) {
        latestBatchRead = Math.max(latestBatchRead, write.batch());
        return write.value();
    }

    /** Interleaves stored rows with the writes that lie over them, reading no write beyond the last row. */
    private final class Merge<V> {
        final List<Row<V>> rows = new ArrayList<>();
        private final NavigableMap<Address, Write> overlay;
        private final int limit;

        Merge(NavigableMap<Address, Write> overlay, int limit) {
            this.overlay = overlay;
            this.limit = limit;
        }

        boolean addStored(Row<V> stored) {
            boolean hidden = addOverlayUpTo(stored.key());
            if (!hidden && rows.size() < limit) {
                rows.add(stored);
            }
            return rows.size() < limit;
        }

        /** Returns whether the overlay had {@code last} itself. */
        boolean addOverlayUpTo(@Nullable Key last) {
            while (!overlay.isEmpty() && rows.size() < limit) {
                Key key = overlay.firstKey().key();
                int order = last == null ? -1 : key.compareTo(last);
                if (order > 0) {
                    break;
                }
                V value = read(overlay.pollFirstEntry().getValue());
                if (value != null) {
                    rows.add(new Row<>(key, value));
                }
                if (order == 0) {
                    return true;
                }
            }
            return false;
        }
    }
}
