package io.cairn.metadata.backup;

import static java.util.Objects.requireNonNull;

import io.cairn.consensus.Key;
import io.cairn.consensus.Table;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.ForwardingTransaction;
import io.cairn.metadata.state.Tables;
import io.cairn.protocol.map.Births;
import io.cairn.protocol.wire.Layer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Lets one transaction of a restore work on layers that were born in other shards, which is where they are kept. */
final class RoutedLayers {
    private final Map<Integer, Map<Key, Optional<Layer>>> unsent = new TreeMap<>();
    private final int shard;
    private final RestoredShards shards;
    private long unsentBytes;

    RoutedLayers(int shard, RestoredShards shards) {
        this.shard = shard;
        this.shards = shards;
    }

    Transaction over(Transaction local) {
        return new ForwardingTransaction(local) {
            @Override
            @SuppressWarnings("unchecked") // Only layers are foreign.
            public <V> @Nullable V get(Table<V> table, Key key) {
                return isForeign(table, key) ? (V) read(key).orElse(null) : local.get(table, key);
            }

            @Override
            public <V> void put(Table<V> table, Key key, V value) {
                if (isForeign(table, key)) {
                    write(key, Optional.of((Layer) value));
                } else {
                    local.put(table, key, value);
                }
            }

            @Override
            public void delete(Table<?> table, Key key) {
                if (isForeign(table, key)) {
                    write(key, Optional.empty());
                } else {
                    local.delete(table, key);
                }
            }

            @Override
            public long writtenBytes() {
                return local.writtenBytes() + unsentBytes;
            }

            @Override
            public void discardWrites() {
                local.discardWrites();
                unsent.clear();
                unsentBytes = 0;
            }
        };
    }

    /** It need not be atomic with the local commit, since a restore that fails starts again from the backup. */
    void send() throws IOException {
        for (Map.Entry<Integer, Map<Key, Optional<Layer>>> rows : unsent.entrySet()) {
            shards.commit(rows.getKey(), transaction -> {
                rows.getValue()
                        .forEach((key, row) -> row.ifPresentOrElse(
                                layer -> transaction.put(Tables.LAYERS, key, layer),
                                () -> transaction.delete(Tables.LAYERS, key)));
                return true;
            });
        }
    }

    private boolean isForeign(Table<?> table, Key key) {
        return table.id() == Tables.LAYERS.id() && birthOf(key) != shard;
    }

    private Optional<Layer> read(Key key) {
        Map<Key, Optional<Layer>> written = unsent.getOrDefault(birthOf(key), Map.of());
        try {
            return written.containsKey(key)
                    ? requireNonNull(written.get(key))
                    : shards.commit(
                            birthOf(key), transaction -> Optional.ofNullable(transaction.get(Tables.LAYERS, key)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void write(Key key, Optional<Layer> layer) {
        unsent.computeIfAbsent(birthOf(key), _ -> new HashMap<>()).put(key, layer);
        unsentBytes += 3L * Long.BYTES + layer.map(Layer::getSerializedSize).orElse(0);
    }

    private static int birthOf(Key key) {
        return Births.shardOf(key.longAt(0));
    }
}
