package io.cairn.manager.restore;

import static java.util.Comparator.comparingLong;

import io.cairn.consensus.Reader;
import io.cairn.consensus.Transaction;
import io.cairn.manager.map.MapTables;
import io.cairn.manager.member.Disks;
import io.cairn.manager.member.Seats;
import io.cairn.manager.trust.Trust;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.map.Pools;
import io.cairn.protocol.map.Restores;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.DiskInventory;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Inventory;
import io.cairn.protocol.wire.MapUpdate;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Pool;
import io.cairn.protocol.wire.Range;
import io.cairn.protocol.wire.ReplicaState;
import io.cairn.protocol.wire.Roster;
import io.cairn.protocol.wire.Seat;
import io.cairn.protocol.wire.Shard;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The manager's state after a restore. Only the users, and tables that say nothing of where data is, come from the backup.
 * The map is made anew from what the nodes have.
 *
 * <p>Each restore starts a new range of numbers, far above all that the nodes have seen. Epochs, chain versions,
 * credentials and the shards' ids all go on from its start.
 */
public final class ManagerRestoration {
    /** A shard's ids have 48 bits. */
    private static final long LAST_RANGE = 255;

    private static final int GROUPS_AT_ONCE = 4096;

    private final List<Inventory> inventories;
    private final ClusterMap map;
    private final Iterator<Group> unwritten;

    /** @param host the node that is to be the only member of each Raft group, until others are added */
    public ManagerRestoration(ClusterMap backup, List<Inventory> inventories, String host) throws CairnException {
        this.inventories = inventories;
        List<DiskInventory> disks = inventories.stream()
                .flatMap(node -> node.getDisksList().stream())
                .toList();
        long epoch = startOfNewRange(backup, disks);
        MapUpdate.Builder whole = MapUpdate.newBuilder()
                .setEpoch(epoch)
                .addManagers(host)
                .addAllRevoked(backup.revoked())
                .addAllGroups(RestoredGroups.of(backup, disks, lastKnownRebuilds(backup), epoch));
        whole.getGroupsList().stream()
                .map(group -> GroupId.decode(group.getId()).pool())
                .distinct()
                .forEach(pool -> whole.addPools(backup.pools()
                        .getOrDefault(
                                pool,
                                Pool.newBuilder()
                                        .setId(pool)
                                        .setReplicas(Code.isShard(pool) ? 1 : Pools.replicasOf(pool))
                                        .build())));
        List<Integer> shards = shardsOf(backup);
        shards.forEach(id -> whole.addShards(
                backup
                        .shards()
                        .getOrDefault(
                                id,
                                Shard.newBuilder().setId(id).setDormant(true).build())
                        .toBuilder()
                        .clearOrder()
                        .clearMembers()
                        .addMembers(host)
                        .setKeepsGarbage(true)));
        for (Inventory inventory : inventories) {
            Node.Builder node = inventory.getNode().toBuilder().clearIncarnation();
            if (node.getName().equals(host)) {
                node.addSeats(seat(Seats.MANAGER, epoch));
                shards.forEach(shard -> node.addSeats(seat(shard, epoch)));
            }
            whole.addNodes(node);
            inventory
                    .getDisksList()
                    .forEach(disk -> whole.addDisks(Disk.newBuilder()
                            .setId(disk.getId())
                            .setNode(node.getName())
                            .setWeight(Disks.weightOf(disk.getCapacityBytes()))));
        }
        this.map = ClusterMap.EMPTY.with(whole.build());
        this.unwritten = map.groups().values().iterator();
    }

    /** Whether a table's rows are to be taken from the backup. Without the invitations, no token works, used or not. */
    public static boolean keeps(int table) {
        return !MapTables.holds(table) && !Trust.holdsInvitations(table);
    }

    /** Its epoch is the start of the new range. */
    public ClusterMap map() {
        return map;
    }

    /** Writes some more of the map's groups, and returns whether any are left. */
    public boolean writeGroups(Transaction transaction) {
        MapUpdate.Builder some = MapUpdate.newBuilder();
        while (unwritten.hasNext() && some.getGroupsCount() < GROUPS_AT_ONCE) {
            some.addGroups(unwritten.next());
        }
        MapTables.write(transaction, some.build(), List.of());
        return unwritten.hasNext();
    }

    /** Writes the rest of the map, once the backup's rows and the groups are in, and returns what the nodes must adopt. */
    public Roster finish(Transaction transaction) {
        List<Range> revoked = revoked(transaction);
        MapTables.write(
                transaction,
                map.whole().toBuilder()
                        .clearGroups()
                        .clearRevoked()
                        .addAllRevoked(revoked)
                        .build(),
                map.managers());
        return Roster.newBuilder()
                .setEpoch(map.epoch())
                .addAllNodes(map.nodes().values())
                .addAllRebuilding(map.rebuilding())
                .setShards(map.shards().size())
                .addAllRevoked(revoked)
                .build();
    }

    /** Shards that were founded since the backup come back empty, so that the sweep removes what was born in them. */
    private List<Integer> shardsOf(ClusterMap backup) {
        int last = inventories.stream()
                .mapToInt(node -> node.getRoster().getShards())
                .reduce(backup.shards().size(), Math::max);
        return IntStream.rangeClosed(1, last).boxed().toList();
    }

    private List<Long> lastKnownRebuilds(ClusterMap backup) {
        return inventories.stream()
                .map(Inventory::getRoster)
                .filter(roster -> roster.getEpoch() > backup.epoch())
                .max(comparingLong(Roster::getEpoch))
                .map(Roster::getRebuildingList)
                .orElse(backup.rebuilding());
    }

    /** Every earlier credential but the backup's users whom nobody knows as revoked. Newer ones could not be listed. */
    private List<Range> revoked(Reader reader) {
        List<Range> known = Stream.concat(
                        map.revoked().stream(), inventories.stream().flatMap(node -> node.getRevokedList().stream()))
                .distinct()
                .toList();
        List<Range> revoked = List.of(Ranges.of(1, map.epoch()));
        for (long credential : Trust.credentialsIn(reader)) {
            if (!Ranges.contains(known, credential)) {
                revoked = Ranges.minus(revoked, Ranges.of(credential, credential + 1));
            }
        }
        return revoked;
    }

    private long startOfNewRange(ClusterMap backup, List<DiskInventory> disks) throws CairnException {
        long seen = backup.epoch();
        for (Inventory node : inventories) {
            seen = Math.max(seen, node.getRoster().getEpoch());
            seen = node.getRevokedList().stream().mapToLong(Range::getEnd).reduce(seen, Math::max);
        }
        for (DiskInventory disk : disks) {
            seen = disk.getGroupsMap().values().stream()
                    .mapToLong(ReplicaState::getAdoptedVersion)
                    .reduce(seen, Math::max);
        }
        if (Restores.before(seen) >= LAST_RANGE) {
            throw new CairnException(
                    ErrorCode.ERANGE, "the cluster has been restored " + LAST_RANGE + " times, which is the limit.");
        }
        return Restores.rangeAfter(seen);
    }

    /** It can be neither founded nor taken with files from before the restore. */
    private static Seat.Builder seat(int group, long epoch) {
        return Seat.newBuilder()
                .setGroup(group)
                .setState(Seat.State.VOTING)
                .setSinceEpoch(epoch)
                .setWitnessed(epoch);
    }
}
