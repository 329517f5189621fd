package io.cairn.manager.shard;

import static java.util.Objects.requireNonNull;

import io.cairn.manager.map.Draft;
import io.cairn.manager.member.Reports;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.SeatReport;
import io.cairn.protocol.wire.Shard;
import io.cairn.protocol.wire.ShardLoad;
import io.cairn.protocol.wire.Shed;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Withdraws the orders that shards have taken or let lie, and marks which shards are dormant. */
public final class Orders {
    /** An order rests on figures of its time, so a shard must not take it much later. */
    static final Duration LIFETIME = Duration.ofSeconds(10);

    private record Sighting(long number, long at) {}

    private final Map<Integer, Sighting> sightings = new HashMap<>();

    /** The receiver is woken, if it is dormant. */
    static void give(Draft draft, int shard, Shed.Builder order) {
        Map<Integer, Shard> shards = draft.topology().shards();
        draft.put(requireNonNull(shards.get(shard)).toBuilder()
                .setOrder(order.setNumber(draft.epoch()))
                .build());
        draft.put(requireNonNull(shards.get(order.getTo())).toBuilder()
                .clearDormant()
                .build());
    }

    public void plan(Draft draft, Reports reports, long now) {
        ClusterMap map = draft.topology();
        for (Shard shard : map.shards().values()) {
            SeatReport seat = reports.leader(map, shard.getId())
                    .map(leader -> reports.seat(leader, shard.getId()))
                    .orElse(SeatReport.getDefaultInstance());
            ShardLoad load = seat.getLoad();
            boolean empties = shard.getOrder().getMeasure() == Shed.Measure.EVERYTHING;
            if (empties && load.getVacant()) {
                draft.put(shard.toBuilder().clearOrder().setDormant(true).build());
            } else if (shard.hasOrder()
                    && (hasLapsed(shard, now)
                            || (!empties
                                    && load.getLastOrder() >= shard.getOrder().getNumber()))) {
                draft.put(shard.toBuilder().clearOrder().build());
            } else if (shard.getDormant() && seat.hasLoad() && !load.getVacant()) {
                draft.put(shard.toBuilder().clearDormant().build());
            }
        }
    }

    private boolean hasLapsed(Shard shard, long now) {
        Sighting first = sightings.merge(
                shard.getId(),
                new Sighting(shard.getOrder().getNumber(), now),
                (known, fresh) -> known.number() == fresh.number() ? known : fresh);
        return now - first.at() >= LIFETIME.toNanos();
    }
}
