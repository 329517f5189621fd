package io.cairn.manager.placement;

import io.cairn.manager.chain.Chains;
import io.cairn.manager.map.Draft;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.map.Pools;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Pool;
import java.time.Duration;
import java.util.List;

/** Makes a pool's placement groups, all at once and only when the disks are known, so that nothing is copied. */
public final class NewPools {
    /** How long the majority waits for the last founders. */
    static final Duration PATIENCE = Duration.ofSeconds(5);

    private static final int REPLICAS_PER_DISK = 32;
    private static final int MIN_GROUPS = 32;
    private static final int MAX_GROUPS = 4096;

    private NewPools() {}

    /** Makes a new cluster's first pool, when it is time. */
    public static void planDefault(Draft draft, Duration waited) {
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
        add(draft, Defaults.REPLICAS);
    }

    /** The pool for a replica count, which is made if need be. A node that is away counts until it is out. */
    public static Pool provide(Draft draft, int replicas) throws CairnException {
        Pools.checkReplicas(replicas);
        ClusterMap map = draft.map();
        if (!map.pools().containsKey(Defaults.POOL)) {
            throw new CairnException(ErrorCode.UNAVAILABLE, "the cluster is new, and waits for its nodes");
        }
        long hosts = map.disks().values().stream()
                .filter(disk -> !disk.getOut())
                .map(Disk::getNode)
                .distinct()
                .count();
        if (replicas > hosts) {
            throw new CairnException(
                    ErrorCode.EINVAL,
                    "each replica needs a node of its own, and the cluster has only %s with a disk, not %s. Add nodes, or ask for fewer replicas."
                            .formatted(hosts, replicas));
        }
        Pool existing = map.pools().get(Pools.withReplicas(replicas));
        return existing != null ? existing : add(draft, replicas);
    }

    private static Pool add(Draft draft, int replicas) {
        long disks = draft.map().disks().values().stream().filter(Disk::getUp).count();
        Pool pool = Pool.newBuilder()
                .setId(Pools.withReplicas(replicas))
                .setReplicas(replicas)
                .build();
        draft.put(pool);
        int groups = Integer.highestOneBit(Math.clamp(disks * REPLICAS_PER_DISK / replicas, MIN_GROUPS, MAX_GROUPS));
        for (int prefix = 0; prefix < groups; prefix++) {
            draft.put(Chains.create(new GroupId(pool.getId(), Integer.numberOfTrailingZeros(groups), prefix)));
        }
        return pool;
    }
}
