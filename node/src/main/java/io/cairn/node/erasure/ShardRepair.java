package io.cairn.node.erasure;

import static io.cairn.client.cluster.Futures.await;

import io.cairn.client.cluster.Chains;
import io.cairn.client.cluster.Cluster;
import io.cairn.node.job.Routines;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.CodedGroup;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.watch.Events;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Node;
import io.cairn.storage.StorageRole;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * This node's share in keeping coded data whole. It mends the damaged shards of its own disks, refills missing ones, and rebuilds the lost
 * groups whose first whole position it has, those with the least margin first.
 */
public final class ShardRepair {
    private static final System.Logger LOG = System.getLogger(ShardRepair.class.getName());
    private static final Duration POLL_PERIOD = Duration.ofMillis(250);
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(2);
    private static final Duration MENDING_RETRY_PAUSE = Duration.ofSeconds(30);

    private record Job(Group empty, Group whole, int margin) {}

    private final String node;
    private final Supplier<Cluster> cluster;
    private final Decoder decoder;

    private final Set<Group> rebuilt = ConcurrentHashMap.newKeySet();

    /** When each group's rebuilding, and each shard's mending, last failed. */
    private final Map<Long, Long> postponedGroups = new HashMap<>();

    private final Map<ObjectId, Long> postponedShards = new HashMap<>();
    private volatile ClusterMap map = ClusterMap.EMPTY;

    public ShardRepair(String node, Supplier<Cluster> cluster, Decoder decoder) {
        this.node = node;
        this.cluster = cluster;
        this.decoder = decoder;
    }

    public void start(StorageRole storage, Routines routines) {
        Refilling refilling = new Refilling(cluster, storage, decoder);
        routines.repeat(
                "The rebuilding of shards", POLL_PERIOD, () -> rebuildNext(storage) ? Duration.ZERO : POLL_PERIOD);
        routines.repeat("The mending of shards", POLL_PERIOD, () -> {
            mendAll(storage.unmended());
            return POLL_PERIOD;
        });
        routines.repeat("The check for missing shards", Refilling.DELAY, () -> {
            ClusterMap now = map;
            return refilling.next(now, group -> isOwn(now, group));
        });
    }

    public void update(ClusterMap newer) {
        map = newer;
    }

    /** For the manager, until its map shows that it has heard. Any thread may ask. */
    public List<Group> rebuilt() {
        return List.copyOf(rebuilt);
    }

    private boolean rebuildNext(StorageRole storage) {
        ClusterMap now = map;
        List<Group> empty =
                now.groups().values().stream().filter(Group::getRebuilding).toList();
        rebuilt.retainAll(empty.stream().map(ShardRepair::noteOf).collect(Collectors.toSet()));
        expire(postponedGroups, RETRY_PAUSE);
        Optional<Job> next = empty.stream()
                .filter(group -> !rebuilt.contains(noteOf(group))
                        && !postponedGroups.containsKey(group.getId())
                        && !Chains.serving(group).isEmpty())
                .flatMap(group -> ownJob(now, group).stream())
                .min(Comparator.comparingInt(Job::margin));
        next.ifPresent(job -> rebuild(storage, job));
        return next.isPresent();
    }

    private Optional<Job> ownJob(ClusterMap now, Group empty) {
        CodedGroup coded = CodedGroup.of(now, GroupId.decode(empty.getId()));
        return coded.positions().stream()
                .filter(CodedGroup::isWhole)
                .findFirst()
                .filter(whole -> isOwn(now, whole))
                .map(whole -> new Job(empty, whole, coded.margin()));
    }

    /** A disk that has only just joined the chain may lack its last objects. */
    private boolean isOwn(ClusterMap now, Group whole) {
        Node head = now.nodeOf(Chains.serving(whole).getFirst());
        return whole.getActiveVersion() == whole.getVersion()
                && head != null
                && head.getName().equals(node);
    }

    private void rebuild(StorageRole storage, Job job) {
        try {
            await(cluster.get().fetchMap());
            if (new Rebuilding(cluster.get(), storage, decoder).run(job.empty(), job.whole())) {
                rebuilt.add(noteOf(job.empty()));
                return;
            }
        } catch (IOException e) {
            LOG.log(
                    Level.WARNING,
                    () -> "Rebuilding group " + GroupId.decode(job.empty().getId()) + " has to wait: "
                            + e.getMessage());
        }
        postponedGroups.put(job.empty().getId(), System.nanoTime());
    }

    private void mendAll(List<ObjectId> damaged) {
        expire(postponedShards, MENDING_RETRY_PAUSE);
        for (ObjectId object : damaged) {
            if (Code.isShard(object.pool()) && !postponedShards.containsKey(object)) {
                mend(object);
            }
        }
    }

    private void mend(ObjectId shard) {
        try {
            await(cluster.get().fetchMap());
            int blocks = ShardMending.mend(cluster.get(), decoder, shard);
            if (blocks > 0) {
                Events.DAMAGE.warn(
                        "Mended " + blocks + " damaged blocks of object " + shard + " from the other shards");
                return;
            }
        } catch (IOException e) {
            Events.DAMAGE.error("Cannot mend object " + shard + " from the other shards: " + e.getMessage());
        }
        postponedShards.put(shard, System.nanoTime());
    }

    private static void expire(Map<?, Long> postponed, Duration pause) {
        postponed.values().removeIf(since -> System.nanoTime() - since > pause.toNanos());
    }

    private static Group noteOf(Group group) {
        return Group.newBuilder()
                .setId(group.getId())
                .setLostEpoch(group.getLostEpoch())
                .build();
    }
}
