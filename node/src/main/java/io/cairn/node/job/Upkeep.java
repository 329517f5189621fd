package io.cairn.node.job;

import io.cairn.client.cluster.Cluster;
import io.cairn.manager.member.Seats;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.SeatReport;
import io.cairn.protocol.wire.Shard;
import io.cairn.storage.StorageRole;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Paces the slow work that keeps data sound: the scrub, the sweep and the audit. None begins on a fresh node. */
public final class Upkeep implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(Upkeep.class.getName());

    /** Between the end of one pass and the start of the next. */
    private static final Duration REST = Duration.parse(System.getProperty("cairn.upkeep.rest", "P1D"));

    private static final Duration DELAY = atMost(Duration.ofMinutes(5));
    private static final Duration AUDIT_PERIOD = atMost(Duration.ofSeconds(10));

    private interface Pass {
        void run() throws IOException, InterruptedException;
    }

    private final List<Thread> threads = new ArrayList<>();
    private final Map<Integer, Audit> audits = new ConcurrentHashMap<>();
    private final Supplier<Cluster> cluster;
    private final Supplier<List<SeatReport>> seats;
    private volatile ClusterMap map = ClusterMap.EMPTY;
    private long fullAuditAt = System.nanoTime();

    public Upkeep(Supplier<Cluster> cluster, Supplier<List<SeatReport>> seats) {
        this.cluster = cluster;
        this.seats = seats;
    }

    public void start(StorageRole storage) {
        storage.startScrub(DELAY, REST);
        Sweep sweep = new Sweep(storage, cluster);
        repeat("sweep", () -> sweep.run(map), REST);
        repeat("audit", this::audit, AUDIT_PERIOD);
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

    /** Does not wait, since every step is safe to stop half-way. */
    @Override
    public void close() {
        threads.forEach(Thread::interrupt);
    }

    private void audit() throws IOException, InterruptedException {
        List<Integer> led = seats.get().stream()
                .filter(seat -> seat.getLeads() && seat.getGroup() != Seats.MANAGER)
                .map(SeatReport::getGroup)
                .toList();
        audits.keySet().retainAll(led);
        if (System.nanoTime() - fullAuditAt >= REST.toNanos()) {
            fullAuditAt = System.nanoTime();
            audits.values().forEach(Audit::startOver);
        }
        for (int shard : led) {
            audits.computeIfAbsent(shard, id -> new Audit(cluster.get(), id)).run(map);
        }
    }

    private void repeat(String name, Pass pass, Duration rest) {
        threads.add(Thread.ofPlatform().daemon().name(name).start(() -> {
            try {
                Thread.sleep(DELAY);
                while (true) {
                    Thread.sleep(attempt(name, pass) ? rest : DELAY);
                }
            } catch (InterruptedException closed) {
                LOG.log(Level.DEBUG, () -> "The " + name + " has stopped");
            }
        }));
    }

    private static boolean attempt(String name, Pass pass) throws InterruptedException {
        try {
            pass.run();
            return true;
        } catch (IOException e) {
            LOG.log(Level.WARNING, () -> "The " + name + " has to wait: " + e.getMessage());
            return false;
        }
    }

    private static Duration atMost(Duration limit) {
        return REST.compareTo(limit) < 0 ? REST : limit;
    }
}
