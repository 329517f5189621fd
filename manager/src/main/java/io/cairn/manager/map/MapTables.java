package io.cairn.manager.map;

import io.cairn.consensus.Codec;
import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Row;
import io.cairn.consensus.Table;
import io.cairn.consensus.Transaction;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.DiskWitness;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.MapUpdate;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Pool;
import io.cairn.protocol.wire.Shard;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** The map in the manager's replicated store: a row for each entry, so that an epoch writes only what it changes. */
public final class MapTables {
    /** One row, with the epoch and the manager's members. */
    private static final Table<MapUpdate> HEAD =
            Table.uncached(8, Codec.of(MapUpdate::toByteArray, MapUpdate::parseFrom));

    private static final Table<Node> NODES = Table.uncached(2, Codec.of(Node::toByteArray, Node::parseFrom));
    private static final Table<Disk> DISKS = Table.uncached(3, Codec.of(Disk::toByteArray, Disk::parseFrom));
    private static final Table<Pool> POOLS = Table.uncached(4, Codec.of(Pool::toByteArray, Pool::parseFrom));
    private static final Table<Group> GROUPS = Table.uncached(5, Codec.of(Group::toByteArray, Group::parseFrom));
    private static final Table<Shard> SHARDS = Table.uncached(6, Codec.of(Shard::toByteArray, Shard::parseFrom));

    static final Table<DiskWitness> WITNESSES =
            Table.cached(7, Codec.of(DiskWitness::toByteArray, DiskWitness::parseFrom));

    /** One row, with nothing but the revoked credentials. */
    private static final Table<MapUpdate> REVOKED = Table.uncached(83, HEAD.codec());

    private MapTables() {}

    /** The whole map; of epoch 0 if none was ever written. */
    static MapUpdate read(Reader reader) {
        MapUpdate head = reader.get(HEAD, Key.EMPTY);
        return (head == null ? MapUpdate.newBuilder() : head.toBuilder())
                .mergeFrom(Objects.requireNonNullElse(reader.get(REVOKED, Key.EMPTY), MapUpdate.getDefaultInstance()))
                .addAllNodes(all(reader, NODES))
                .addAllDisks(all(reader, DISKS))
                .addAllPools(all(reader, POOLS))
                .addAllGroups(all(reader, GROUPS))
                .addAllShards(all(reader, SHARDS))
                .build();
    }

    public static boolean holds(int table) {
        return Stream.of(HEAD, NODES, DISKS, POOLS, GROUPS, SHARDS, WITNESSES, REVOKED)
                .anyMatch(own -> own.id() == table);
    }

    public static void write(Transaction transaction, MapUpdate update, List<String> managers) {
        transaction.put(
                HEAD,
                Key.EMPTY,
                MapUpdate.newBuilder()
                        .setEpoch(update.getEpoch())
                        .addAllManagers(managers)
                        .build());
        if (update.getRevokedCount() > 0) {
            transaction.put(
                    REVOKED,
                    Key.EMPTY,
                    MapUpdate.newBuilder()
                            .addAllRevoked(update.getRevokedList())
                            .build());
        }
        update.getNodesList().forEach(node -> transaction.put(NODES, Key.of(node.getName()), node));
        update.getDisksList().forEach(disk -> transaction.put(DISKS, Key.of(disk.getId()), disk));
        update.getPoolsList().forEach(pool -> transaction.put(POOLS, Key.of(pool.getId()), pool));
        update.getGroupsList().forEach(group -> transaction.put(GROUPS, Key.of(group.getId()), group));
        update.getShardsList().forEach(shard -> transaction.put(SHARDS, Key.of(shard.getId()), shard));
        update.getRemovedNodesList().forEach(name -> transaction.delete(NODES, Key.of(name)));
        update.getRemovedGroupsList().forEach(id -> transaction.delete(GROUPS, Key.of(id)));
        update.getRemovedDisksList().forEach(id -> {
            transaction.delete(DISKS, Key.of(id));
            transaction.delete(WITNESSES, Key.of(id));
        });
    }

    static void readEpoch(Transaction transaction) {
        transaction.get(HEAD, Key.EMPTY);
    }

    private static <V> List<V> all(Reader reader, Table<V> table) {
        return reader.scan(table, Key.EMPTY, null, Integer.MAX_VALUE).stream()
                .map(Row::value)
                .toList();
    }
}
