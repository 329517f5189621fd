package io.cairn.manager.shard;

import io.cairn.manager.balance.Gauge;
import io.cairn.manager.balance.Situation;
import io.cairn.manager.member.Seats;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.Seat;
import io.cairn.protocol.wire.SeatReport;
import io.cairn.protocol.wire.Shard;
import io.cairn.protocol.wire.ShardLoad;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * How a shard that has a leader is doing.
 *
 * @param busy the share of one processor that its thread uses
 * @param strain how near it is to its limit, from 0 to 1: that of its one thread, or that of its leader's processors
 */
record Standing(Shard shard, String leader, ShardLoad load, double busy, double strain) {
    /** Those that have reported their load. */
    static List<Standing> ofAll(Situation situation) {
        List<Standing> all = new ArrayList<>();
        for (Shard shard : situation.map().shards().values()) {
            situation.reports().leader(situation.map(), shard.getId()).ifPresent(leader -> {
                SeatReport seat = situation.reports().seat(leader, shard.getId());
                double strain = Math.max(seat.getBusy(), situation.loads().cpu(leader.getName()));
                if (seat.hasLoad()) {
                    all.add(new Standing(shard, leader.getName(), seat.getLoad(), seat.getBusy(), strain));
                }
            });
        }
        return all;
    }

    /** Shows one shard's part of what two have together. An amount that is not a number puts the reading off. */
    static Gauge gauge(String what, int giver, int receiver, ToDoubleFunction<ShardLoad> amount) {
        return new Gauge("shard %s's part of the two shards' %s".formatted(giver, what), situation -> {
            double given = amountOf(giver, amount, situation);
            return given == 0 ? 0 : given / (given + amountOf(receiver, amount, situation));
        });
    }

    private static double amountOf(int shard, ToDoubleFunction<ShardLoad> amount, Situation situation) {
        return situation
                .reports()
                .leader(situation.map(), shard)
                .map(leader -> amount.applyAsDouble(
                        situation.reports().seat(leader, shard).getLoad()))
                .orElse(0.0);
    }

    int id() {
        return shard.getId();
    }

    /** Whether its figures will hold, and all its members are there. */
    boolean isSettled(ClusterMap map) {
        return !load.getMoving()
                && !shard.hasOrder()
                && Seats.holders(map.nodes().values(), id()).stream()
                        .allMatch(node ->
                                node.getUp() && !node.getStopping() && Seats.isIn(Seat.State.VOTING, node, id()));
    }
}
