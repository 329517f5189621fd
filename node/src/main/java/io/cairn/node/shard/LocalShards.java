package io.cairn.node.shard;

import io.cairn.metadata.MetadataShard;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.SeatReport;
import io.cairn.protocol.wire.Shard;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** The shards that run on this node: it adds their load to its reports, and brings them the manager's orders. */
public final class LocalShards {
    private final Map<Integer, MetadataShard> running = new ConcurrentHashMap<>();
    private volatile ClusterMap map = ClusterMap.EMPTY;

    /** Returns what withdraws the shard. */
    public Runnable add(int id, MetadataShard shard, ScheduledExecutorService loop) {
        running.put(id, shard);
        Future<?> reminders = loop.scheduleWithFixedDelay(() -> remind(id, shard), 1, 1, TimeUnit.SECONDS);
        return () -> {
            reminders.cancel(false);
            running.remove(id, shard);
        };
    }

    public void update(ClusterMap newer) {
        map = newer;
    }

    public List<SeatReport> withLoads(List<SeatReport> seats) {
        return seats.stream()
                .map(seat -> Optional.ofNullable(running.get(seat.getGroup()))
                        .flatMap(MetadataShard::load)
                        .map(load -> seat.toBuilder().setLoad(load).build())
                        .orElse(seat))
                .toList();
    }

    private void remind(int id, MetadataShard shard) {
        Shard entry = map.shards().get(id);
        if (entry != null && entry.hasOrder()) {
            shard.order(entry.getOrder());
        }
    }
}
