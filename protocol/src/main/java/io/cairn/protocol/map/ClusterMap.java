package io.cairn.protocol.map;

import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.MapUpdate;
import io.cairn.protocol.wire.Member;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Pool;
import io.cairn.protocol.wire.Range;
import io.cairn.protocol.wire.Shard;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One epoch of the cluster map. Immutable; its maps iterate in the order in which entries were added. */
public record ClusterMap(
        long epoch,
        Map<String, Node> nodes,
        Map<Long, Disk> disks,
        Map<Integer, Pool> pools,
        Map<Long, Group> groups,
        Map<Integer, Shard> shards,
        List<String> managers,
        List<Range> revoked) {

    public static final ClusterMap EMPTY =
            new ClusterMap(0, Map.of(), Map.of(), Map.of(), Map.of(), Map.of(), List.of(), List.of());

    /** The map after an update, or this map if the update is no newer or starts from a later epoch. */
    public ClusterMap with(MapUpdate update) {
        if (update.getEpoch() <= epoch || update.getBaseEpoch() > epoch) {
            return this;
        }
        ClusterMap base = update.getBaseEpoch() == 0 ? EMPTY : this;
        return new ClusterMap(
                update.getEpoch(),
                changed(base.nodes, update.getNodesList(), Node::getName, update.getRemovedNodesList()),
                changed(base.disks, update.getDisksList(), Disk::getId, update.getRemovedDisksList()),
                changed(base.pools, update.getPoolsList(), Pool::getId, List.of()),
                changed(base.groups, update.getGroupsList(), Group::getId, update.getRemovedGroupsList()),
                changed(base.shards, update.getShardsList(), Shard::getId, update.getRemovedShardsList()),
                update.getManagersCount() == 0 ? base.managers : List.copyOf(update.getManagersList()),
                update.getRevokedCount() == 0 ? base.revoked : List.copyOf(update.getRevokedList()));
    }

    /** The whole map as an update. */
    public MapUpdate whole() {
        return MapUpdate.newBuilder()
                .setEpoch(epoch)
                .addAllNodes(nodes.values())
                .addAllDisks(disks.values())
                .addAllPools(pools.values())
                .addAllGroups(groups.values())
                .addAllShards(shards.values())
                .addAllManagers(managers)
                .addAllRevoked(revoked)
                .build();
    }

    /** The ids of the groups that are being rebuilt. */
    public List<Long> rebuilding() {
        return groups.values().stream()
                .filter(Group::getRebuilding)
                .map(Group::getId)
                .toList();
    }

    /** The group that holds an object, or null if this epoch does not have its pool yet. */
    public @Nullable Group groupOf(ObjectId object) {
        return groupAt(object.pool(), object.hash());
    }

    /** Whether a group has given way to its halves, which may have been split in turn. */
    public boolean isSplit(GroupId group) {
        Group first = groupAt(group.pool(), group.firstHash());
        return first != null && GroupId.decode(first.getId()).bits() > group.bits();
    }

    /** The group that is, or has among its hashes, a given one. Null if that was split, or its pool is unknown. */
    public @Nullable Group groupAround(GroupId group) {
        Group first = groupAt(group.pool(), group.firstHash());
        return first != null && GroupId.decode(first.getId()).contains(group) ? first : null;
    }

    private @Nullable Group groupAt(int pool, long hash) {
        for (int bits = 0; bits <= GroupId.MAX_BITS; bits++) {
            Group group = groups.get(GroupId.containing(pool, bits, hash).encode());
            if (group != null) {
                return group;
            }
        }
        return null;
    }

    public @Nullable Node nodeOf(long disk) {
        Disk known = disks.get(disk);
        return known == null ? null : nodes.get(known.getNode());
    }

    /** Whether a disk and its node both are, and the node is not about to stop. */
    public boolean isUp(long disk) {
        Disk known = disks.get(disk);
        Node node = nodeOf(disk);
        return known != null && known.getUp() && node != null && node.getUp() && !node.getStopping();
    }

    /** Whether every disk that held all a group's data is down and has been given up. One may yet come back. */
    public boolean isLost(Group group) {
        List<Long> holders = group.getActiveDisksList();
        return group.getActiveVersion() > 0
                && group.getMembersList().stream()
                        .noneMatch(member ->
                                member.getState() == Member.State.SERVING && holders.contains(member.getDisk()))
                && holders.stream().map(disks::get).allMatch(disk -> disk == null || disk.getOut());
    }

    private static <K, V> Map<K, V> changed(Map<K, V> old, List<V> entries, Function<V, K> key, List<K> removed) {
        if (entries.isEmpty() && removed.isEmpty()) {
            return old;
        }
        Map<K, V> result = new LinkedHashMap<>(old);
        removed.forEach(result::remove);
        entries.forEach(entry -> result.put(key.apply(entry), entry));
        return Collections.unmodifiableMap(result);
    }
}
