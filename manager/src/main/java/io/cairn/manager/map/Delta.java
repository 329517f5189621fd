package io.cairn.manager.map;

import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.MapUpdate;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Pool;
import io.cairn.protocol.wire.Range;
import io.cairn.protocol.wire.Shard;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Changes to the map, of which only the last to each entry is kept. */
final class Delta {
    final Entries<String, Node> nodes = new Entries<>(Node::getName);
    final Entries<Long, Disk> disks = new Entries<>(Disk::getId);
    final Entries<Integer, Pool> pools = new Entries<>(Pool::getId);
    final Entries<Long, Group> groups = new Entries<>(Group::getId);
    final Entries<Integer, Shard> shards = new Entries<>(Shard::getId);
    List<String> managers = List.of();
    List<Range> revoked = List.of();

    void add(MapUpdate update) {
        nodes.add(update.getNodesList(), update.getRemovedNodesList());
        disks.add(update.getDisksList(), update.getRemovedDisksList());
        pools.add(update.getPoolsList(), List.of());
        groups.add(update.getGroupsList(), update.getRemovedGroupsList());
        shards.add(update.getShardsList(), update.getRemovedShardsList());
        if (update.getManagersCount() > 0) {
            managers = update.getManagersList();
        }
        if (update.getRevokedCount() > 0) {
            revoked = update.getRevokedList();
        }
    }

    MapUpdate toUpdate(long baseEpoch, long epoch) {
        return withoutGroups(baseEpoch, epoch)
                .mergeFrom(onlyGroups(baseEpoch, epoch))
                .build();
    }

    MapUpdate onlyGroups(long baseEpoch, long epoch) {
        return MapUpdate.newBuilder()
                .setEpoch(epoch)
                .setBaseEpoch(baseEpoch)
                .addAllGroups(groups.changed.values())
                .addAllRemovedGroups(groups.removed)
                .build();
    }

    MapUpdate.Builder withoutGroups(long baseEpoch, long epoch) {
        return MapUpdate.newBuilder()
                .setEpoch(epoch)
                .setBaseEpoch(baseEpoch)
                .addAllNodes(nodes.changed.values())
                .addAllRemovedNodes(nodes.removed)
                .addAllDisks(disks.changed.values())
                .addAllRemovedDisks(disks.removed)
                .addAllPools(pools.changed.values())
                .addAllShards(shards.changed.values())
                .addAllRemovedShards(shards.removed)
                .addAllManagers(managers)
                .addAllRevoked(revoked);
    }

    /** The changes to one kind of entry. */
    static final class Entries<K, V> {
        private final Function<V, K> keyOf;
        private final Map<K, V> changed = new LinkedHashMap<>();
        private final Set<K> removed = new LinkedHashSet<>();

        private Entries(Function<V, K> keyOf) {
            this.keyOf = keyOf;
        }

        /** Returns whether the entry differs from what the base and the earlier changes give. */
        boolean putIfDifferent(V entry, Map<K, V> base) {
            K key = keyOf.apply(entry);
            if (entry.equals(get(key, base))) {
                return false;
            }
            put(entry);
            return true;
        }

        @Nullable
        V get(K key, Map<K, V> base) {
            return removed.contains(key) ? null : changed.getOrDefault(key, base.get(key));
        }

        void remove(K key) {
            changed.remove(key);
            removed.add(key);
        }

        private void put(V entry) {
            removed.remove(keyOf.apply(entry));
            changed.put(keyOf.apply(entry), entry);
        }

        private void add(List<V> entries, List<K> removedKeys) {
            removedKeys.forEach(this::remove);
            entries.forEach(this::put);
        }
    }
}
