package io.cairn.manager.shard;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingDouble;

import io.cairn.manager.balance.Situation;
import io.cairn.manager.balance.Step;
import io.cairn.manager.balance.Tactic;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Shed;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Has a shard that stays at its limit hand a part of its load to one whose leader has processor time left, and founds
 * that shard where there is none.
 */
public final class Spreading implements Tactic {
    /** A burst that is shorter would be over before any names had moved. */
    static final Duration LASTING = Duration.ofSeconds(8);

    /** For the figures to show the layout that a move has left. */
    private static final Duration SETTLING = Duration.ofSeconds(6);

    private static final Duration COOL_DOWN = Duration.ofSeconds(10);

    /** Of the giver's throughput. Less would be lost in the error of the figures. */
    private static final double LEAST_GAIN = 0.15;

    /** A shard that has less of its node's time than this is not why the node is busy, and suffers little from it. */
    private static final double LEAST_BUSY = 0.1;

    private static final double LEAST_OPERATIONS = 100;

    /** What a shard can use: its own thread, and about as much again for Raft's. */
    private static final double CORES_PER_SHARD = 2;

    private record Strained(int shard) {}

    private record Settled(int shard) {}

    private record Roomy(String node) {}

    /** A node that could take a share of a shard's load. The shard is the least busy that it leads, if any. */
    private record Taker(String node, @Nullable Standing shard, double share) {
        double gain() {
            return share / (1 - share);
        }
    }

    private final Reversals reversals = new Reversals();

    @Override
    public List<Step> propose(Situation situation) {
        List<Standing> all = Standing.ofAll(situation);
        List<Standing> settled = all.stream()
                .filter(shard -> situation.lasts(
                        new Settled(shard.id()),
                        shard.isSettled(situation.map()),
                        shard.load().getVacant() ? Duration.ZERO : SETTLING))
                .toList();
        List<Standing> givers = all.stream()
                .filter(shard -> situation.lasts(new Strained(shard.id()), isStrained(shard, situation), LASTING))
                .filter(settled::contains)
                .sorted(comparingDouble(shard -> -shard.load().getOperations()))
                .toList();
        List<Node> roomy = new ArrayList<>(situation.map().nodes().values().stream()
                .filter(Founding::isAble)
                .filter(node -> situation.lasts(
                        new Roomy(node.getName()),
                        usedShare(node.getName(), situation) < situation.threshold(),
                        LASTING))
                .toList());
        List<Step> steps = new ArrayList<>();
        for (Standing giver : givers) {
            roomy.stream()
                    .filter(node -> !node.getName().equals(giver.leader())
                            && !situation.loads().sharesProcessors(giver.leader(), node.getName()))
                    .map(node -> offer(node.getName(), giver, all, situation))
                    .filter(taker -> taker.gain() >= leastGain(giver, taker.shard(), situation))
                    .filter(taker -> taker.shard() == null ? mayGrow(all, situation) : settled.contains(taker.shard()))
                    .max(comparing((Taker taker) -> taker.shard() != null).thenComparingDouble(Taker::share))
                    .ifPresent(taker -> {
                        roomy.removeIf(node -> node.getName().equals(taker.node()));
                        stepFor(giver, taker, situation).ifPresent(steps::add);
                    });
        }
        return steps;
    }

    private double leastGain(Standing giver, @Nullable Standing receiver, Situation situation) {
        return LEAST_GAIN * (receiver == null ? 1 : reversals.hurdle(giver.id(), receiver.id(), situation.now()));
    }

    private static boolean isStrained(Standing shard, Situation situation) {
        return shard.strain() >= situation.threshold()
                && shard.load().getOperations() >= LEAST_OPERATIONS
                && shard.busy() >= LEAST_BUSY * Math.min(1, situation.loads().cores(shard.leader()));
    }

    /** The share is that which would leave both under the same strain. */
    private static Taker offer(String node, Standing giver, List<Standing> all, Situation situation) {
        Standing led = all.stream()
                .filter(shard -> shard.leader().equals(node))
                .min(comparingDouble(Standing::busy))
                .orElse(null);
        double strain = Math.max(usedShare(node, situation), led == null ? 0 : led.busy());
        double reach = reachOf(node, situation);
        double even = (giver.strain() - strain) / giver.strain() * reach / (reach + reachOf(giver.leader(), situation));
        return new Taker(node, led, Math.min(even, 1 - giver.load().getPinned()));
    }

    /** Time that the node's quota allows, but that its machine does not have, counts as used. */
    private static double usedShare(String node, Situation situation) {
        double cores = situation.loads().cores(node);
        return cores > 0 ? 1 - situation.loads().spareCores(node) / cores : 1;
    }

    private static double reachOf(String node, Situation situation) {
        return Math.min(CORES_PER_SHARD, situation.loads().cores(node));
    }

    /** More shards than nodes to lead them gain nothing. One that has no leader now may yet get the idle node. */
    private static boolean mayGrow(List<Standing> all, Situation situation) {
        ClusterMap map = situation.map();
        return all.size() == map.shards().size()
                && !Founding.isUnderWay(map)
                && all.size()
                        < map.nodes().values().stream()
                                .filter(Founding::mayFound)
                                .count();
    }

    private Optional<Step> stepFor(Standing giver, Taker taker, Situation situation) {
        String reason = "shard %s is at %s of what %s can give it, and %s could add %s to its throughput"
                .formatted(giver.id(), percent(giver.strain()), giver.leader(), taker.node(), percent(taker.gain()));
        Standing receiver = taker.shard();
        if (receiver == null) {
            return Founding.step(
                    situation, node -> node.getName().equals(taker.node()), Step.Cost.COPY, taker.gain(), reason);
        }
        Shed.Builder order = Shed.newBuilder()
                .setTo(receiver.id())
                .setMeasure(Shed.Measure.LOAD)
                .setShare(taker.share())
                .setReason(reason);
        return Optional.of(new Step(
                Step.Cost.COPY,
                taker.gain(),
                "Move %s of the load of shard %s to shard %s"
                        .formatted(percent(taker.share()), giver.id(), receiver.id()),
                reason,
                Set.of(Step.shard(giver.id()), Step.shard(receiver.id())),
                COOL_DOWN,
                Standing.gauge(
                        "calls",
                        giver.id(),
                        receiver.id(),
                        load -> load.getMoving() ? Double.NaN : load.getOperations()),
                draft -> {
                    Orders.give(draft, giver.id(), order);
                    reversals.note(giver.id(), receiver.id(), situation.now());
                }));
    }

    private static String percent(double share) {
        return Math.round(100 * share) + "%";
    }
}
