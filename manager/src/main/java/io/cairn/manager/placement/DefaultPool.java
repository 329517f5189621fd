package io.cairn.manager.placement;

import io.cairn.manager.chain.Chains;
import io.cairn.manager.map.Draft;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Pool;
import java.time.Duration;
import java.util.List;

/** Makes a new cluster's placement groups, all at once and only when its disks are known, so that nothing is copied. */
public final class DefaultPool {
    /** How long the majority waits for the last founders. */
    static final Duration PATIENCE = Duration.ofSeconds(5);

    private static final int REPLICAS_PER_DISK = 32;
    private static final int MIN_GROUPS = 32;
    private static final int MAX_GROUPS = 4096;

    private DefaultPool() {}

    /** Does nothing if the pool exists. */
    public static void plan(Draft draft, Duration waited) {
        ClusterMap map = draft.map();
        if (map.pools().containsKey(Defaults.POOL)) {
            return;
        }
        long registered = map.nodes().values().stream().filter(Node::getUp).count();
        List<Disk> disks = map.disks().values().stream().filter(Disk::getUp).toList();
        boolean complete = disks.stream().map(Disk::getNode).distinct().count()
                == map.nodes().size();
        boolean overdue =
                waited.compareTo(PATIENCE) >= 0 && registered > map.nodes().size() / 2;
        if (disks.isEmpty() || !(complete || overdue)) {
            return;
        }
        draft.put(Pool.newBuilder()
                .setId(Defaults.POOL)
                .setReplicas(Defaults.REPLICAS)
                .build());
        int groups = Integer.highestOneBit(
                Math.clamp((long) disks.size() * REPLICAS_PER_DISK / Defaults.REPLICAS, MIN_GROUPS, MAX_GROUPS));
        for (int prefix = 0; prefix < groups; prefix++) {
            draft.put(Chains.create(new GroupId(Defaults.POOL, Integer.numberOfTrailingZeros(groups), prefix)));
        }
    }
}
