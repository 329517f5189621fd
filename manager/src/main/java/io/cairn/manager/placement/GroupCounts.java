package io.cairn.manager.placement;

import static java.util.Objects.requireNonNull;

import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.Crush;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.Pool;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Which placement groups a pool should have. Number them as their ids do: the whole pool is 1, and the halves of n are
 * 2n and 2n + 1. A pool of so many groups has those from that count to just below its double. So it grows a group at a
 * time, by splitting its lowest, and no one disk sets off a split of them all.
 */
final class GroupCounts {
    /** So that one replica more or less changes a disk's part by a few percent at the most. */
    private static final int REPLICAS_PER_DISK = 64;

    /** While every disk has all of a pool, more groups would spread nothing. */
    private static final int UNSPREAD_GROUPS = 32;

    /** A pool gets this far in one step, so that a small cluster splits its groups only once. */
    private static final int MIN_SPREAD_GROUPS = 128;

    /** A pool is made in one epoch, which must fit in a transaction. Splits do the rest. */
    static final int MAX_NEW_GROUPS = 1 << 14;

    /** The whole map must fit in a message of 16 MiB. */
    private static final long MAP_BYTES = 15 << 20;

    private static final int GROUP_BYTES = 20;
    private static final int REPLICA_BYTES = 32;

    private final Map<Integer, Long> bytesByPool = new HashMap<>();
    private final long disks;

    GroupCounts(ClusterMap map) {
        this.disks = disksOf(map);
        for (long group : map.groups().keySet()) {
            Pool pool = requireNonNull(map.pools().get(GroupId.decode(group).pool()));
            bytesByPool.merge(pool.getId(), bytesOfGroup(pool), Long::sum);
        }
    }

    static long disksOf(ClusterMap map) {
        return map.disks().values().stream()
                .filter(disk -> Crush.mayHold(disk, map))
                .count();
    }

    /** The groups of a pool that has so many. */
    static List<GroupId> groups(int pool, int count) {
        return IntStream.range(count, 2 * count)
                .mapToObj(number -> GroupId.decode((long) pool << Integer.SIZE | number))
                .toList();
    }

    /** Whether a pool has to split this group to reach a count. */
    static boolean isTooLarge(long group, int count) {
        return (int) group < count;
    }

    /** A pool takes at most three quarters of the map that the others leave, so there is room for a later one. */
    int target(Pool pool) {
        if (disks <= pool.getReplicas()) {
            return UNSPREAD_GROUPS;
        }
        long others = bytesByPool.values().stream().mapToLong(Long::longValue).sum()
                - bytesByPool.getOrDefault(pool.getId(), 0L);
        long fitting = (MAP_BYTES - others) * 3 / 4 / bytesOfGroup(pool);
        return (int) Math.max(MIN_SPREAD_GROUPS, Math.min(fitting, disks * REPLICAS_PER_DISK / pool.getReplicas()));
    }

    private static long bytesOfGroup(Pool pool) {
        return GROUP_BYTES + (long) REPLICA_BYTES * pool.getReplicas();
    }
}
