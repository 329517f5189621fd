package io.cairn.node.job;

import io.cairn.client.cluster.Cluster;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.Shard;
import io.cairn.storage.StorageRole;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Paces the slow work that keeps data sound: the scrub, the sweep and the audit. None begins on a fresh node. */
public final class Upkeep {

    /** Between the end of one pass and the start of the next. */
    private static final Duration REST = Duration.parse(System.getProperty("cairn.upkeep.rest", "P1D"));

    private static final Duration DELAY = atMost(Duration.ofMinutes(5));
    private static final Duration AUDIT_PERIOD = atMost(Duration.ofSeconds(10));

    private final Map<Integer, Audit> audits = new ConcurrentHashMap<>();
    private final Supplier<Cluster> cluster;
    private final Supplier<List<Integer>> ledShards;
    private volatile ClusterMap map = ClusterMap.EMPTY;
    private long fullAuditAt = System.nanoTime();

    public Upkeep(Supplier<Cluster> cluster, Supplier<List<Integer>> ledShards) {
        this.cluster = cluster;
        this.ledShards = ledShards;
    }

    public void start(StorageRole storage, Routines routines) {
        storage.startScrub(DELAY, REST);
        Sweep sweep = new Sweep(storage, cluster);
        routines.repeat("The sweep", DELAY, () -> {
            sweep.run(map);
            return REST;
        });
        routines.repeat("The audit", DELAY, this::audit);
    }

    public void update(ClusterMap newer) {
        map = newer;
    }

    /** Whether objects may be deleted on a shard's word. Not before the map is known, nor after a restore. */
    public boolean mayDelete(int shard) {
        Shard known = map.shards().get(shard);
        return known != null && !known.getKeepsGarbage();
    }

    /** At least so many files have lost objects, in the shards that this node leads. */
    public int damagedFiles() {
        return audits.values().stream().mapToInt(Audit::damagedFiles).sum();
    }

    private Duration audit() throws IOException, InterruptedException {
        List<Integer> led = ledShards.get();
        audits.keySet().retainAll(led);
        if (System.nanoTime() - fullAuditAt >= REST.toNanos()) {
            fullAuditAt = System.nanoTime();
            audits.values().forEach(Audit::startOver);
        }
        for (int shard : led) {
            audits.computeIfAbsent(shard, id -> new Audit(cluster.get(), id)).run(map);
        }
        return AUDIT_PERIOD;
    }

    private static Duration atMost(Duration limit) {
        return REST.compareTo(limit) < 0 ? REST : limit;
    }
}
