package io.cairn.manager.placement;

import io.cairn.manager.chain.Chains;
import io.cairn.manager.map.Draft;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.Crush;
import io.cairn.protocol.map.Pools;
import io.cairn.protocol.map.Roles;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Pool;
import io.cairn.protocol.wire.ProvidePool;
import io.cairn.protocol.wire.Role;
import java.time.Duration;
import java.util.List;

/** Makes a pool's placement groups, all at once and only when the disks are known, so that nothing is copied. */
public final class NewPools {
    /** How long the majority waits for the last founders. */
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private NewPools() {}

    /** Makes a new cluster's first pool, when it is time. */
    public static void planDefault(Draft draft, Duration waited) {
        ClusterMap map = draft.topology();
        if (map.pools().containsKey(Defaults.POOL)) {
            return;
        }
        long registered = map.nodes().values().stream().filter(Node::getUp).count();
        List<Disk> disks = map.disks().values().stream().filter(Disk::getUp).toList();
        boolean complete = disks.stream().map(Disk::getNode).distinct().count()
                == map.nodes().values().stream()
                        .filter(node -> Roles.has(node, Role.STORAGE))
                        .count();
        boolean overdue =
                waited.compareTo(PATIENCE) >= 0 && registered > map.nodes().size() / 2;
        if (disks.isEmpty() || !(complete || overdue)) {
            return;
        }
        add(draft, Defaults.REPLICAS);
    }

    /** The pool for a replica count, or the first of a code's, which are made if need be. */
    public static Pool provide(Draft draft, ProvidePool request) throws CairnException {
        if (request.hasErasure()) {
            Code code = Code.of(request.getErasure());
            requireHosts(draft.map(), code.width(), "shard of " + code, "a code with fewer shards");
            Pool existing = draft.map().pools().get(code.poolAt(0));
            return existing != null ? existing : CodedPools.add(draft, code);
        }
        int replicas = request.getReplicas();
        Pools.checkReplicas(replicas);
        requireHosts(draft.map(), replicas, "replica", "fewer replicas");
        Pool existing = draft.map().pools().get(Pools.withReplicas(replicas));
        return existing != null ? existing : add(draft, replicas);
    }

    /** A node that is away counts until it is out. */
    private static void requireHosts(ClusterMap map, int needed, String part, String less) throws CairnException {
        if (!map.pools().containsKey(Defaults.POOL)) {
            throw new CairnException(ErrorCode.UNAVAILABLE, "the cluster is new, and waits for its nodes");
        }
        long hosts = map.disks().values().stream()
                .filter(disk -> Crush.mayHold(disk, map))
                .map(Disk::getNode)
                .distinct()
                .count();
        if (needed > hosts) {
            throw new CairnException(
                    ErrorCode.EINVAL,
                    "each %s needs a node of its own, and the cluster has only %s with a disk, not %s. Add nodes, or ask for %s."
                            .formatted(part, hosts, needed, less));
        }
    }

    private static Pool add(Draft draft, int replicas) {
        Pool pool = Pool.newBuilder()
                .setId(Pools.withReplicas(replicas))
                .setReplicas(replicas)
                .build();
        int count = Math.min(new GroupCounts(draft.map()).target(pool), GroupCounts.MAX_NEW_GROUPS);
        draft.put(pool);
        GroupCounts.groups(pool.getId(), count).forEach(group -> draft.put(Chains.create(group)));
        return pool;
    }
}
