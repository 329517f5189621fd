package io.cairn.node;

import io.cairn.client.cluster.Cluster;
import io.cairn.manager.member.Seats;
import io.cairn.node.erasure.Decoder;
import io.cairn.node.erasure.ShardRepair;
import io.cairn.node.fill.ForeignCopy;
import io.cairn.node.job.Janitor;
import io.cairn.node.job.Routines;
import io.cairn.node.job.Upkeep;
import io.cairn.node.relayout.Relayout;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.NodeReport;
import io.cairn.protocol.wire.SeatReport;
import io.cairn.storage.Errands;
import io.cairn.storage.StorageRole;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/** All that a node does as a client of its own cluster: for the shards that it leads, and for its disks. */
final class Jobs implements AutoCloseable {
    private static final Duration PAUSE_AFTER_BUG = Duration.ofMinutes(1);

    private final Routines routines = new Routines(PAUSE_AFTER_BUG);
    private final Supplier<Cluster> client;
    private final Supplier<List<SeatReport>> seats;
    private final Decoder decoder;
    private final Upkeep upkeep;
    private final Janitor janitor;
    private final ShardRepair repair;

    Jobs(String node, Supplier<Cluster> client, Supplier<List<SeatReport>> seats) {
        this.client = client;
        this.seats = seats;
        this.decoder = new Decoder(client);
        this.upkeep = new Upkeep(client, this::ledShards);
        this.janitor = new Janitor(client, upkeep::mayDelete);
        this.repair = new ShardRepair(node, client, decoder);
    }

    void start(StorageRole storage) {
        storage.take(new Errands(decoder, new ForeignCopy(client)));
        upkeep.start(storage, routines);
        repair.start(storage, routines);
        Relayout.start(client, this::ledShards, routines);
    }

    void update(ClusterMap map) {
        upkeep.update(map);
        repair.update(map);
    }

    void wakeJanitor(int shard) {
        janitor.wake(shard);
    }

    /** Adds what the jobs have found and done. */
    void report(NodeReport.Builder report) {
        report.setDamagedFiles(upkeep.damagedFiles()).addAllRebuilt(repair.rebuilt());
    }

    @Override
    public void close() {
        routines.close();
    }

    private List<Integer> ledShards() {
        return seats.get().stream()
                .filter(seat -> seat.getLeads() && seat.getGroup() != Seats.MANAGER)
                .map(SeatReport::getGroup)
                .toList();
    }
}
