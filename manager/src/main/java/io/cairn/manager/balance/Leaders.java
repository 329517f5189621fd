package io.cairn.manager.balance;

import static java.util.Comparator.comparingDouble;

import io.cairn.manager.member.Seats;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Seat;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Hands the leadership of shards from overloaded nodes to their backups, and spreads it over the nodes. */
final class Leaders implements Tactic {
    static final Duration COOL_DOWN = Duration.ofSeconds(15);

    private record Crowded(int shard, String node) {}

    @Override
    public List<Step> propose(Situation situation) {
        Map<Integer, Node> leaders = leadersIn(situation);
        List<Step> steps = new ArrayList<>();
        leaders.forEach((shard, leader) -> {
            if (Wishes.isSettled(situation.map(), shard)) {
                relieve(shard, leader, situation)
                        .or(() -> spread(shard, leader, leaders, situation))
                        .ifPresent(steps::add);
            }
        });
        return steps;
    }

    /** The members that could take over a group now. */
    static Stream<String> backups(int group, Node leader, Situation situation) {
        return situation
                .ableNodes()
                .filter(node -> Seats.of(node, group)
                        .filter(seat -> seat.getState() == Seat.State.VOTING && !seat.getUnwanted())
                        .isPresent())
                .filter(node -> situation.reports().seat(node, group).getStamp() > 0)
                .map(Node::getName)
                .filter(name -> canRelieve(name, leader.getName(), situation));
    }

    static boolean canRelieve(String other, String node, Situation situation) {
        return !other.equals(node) && !situation.loads().sharesProcessors(node, other);
    }

    /** A node that is calm for the moment, but as a rule no better off or likely to be next, is no refuge. */
    static boolean isRefuge(String other, String node, Situation situation) {
        Loads loads = situation.loads();
        return loads.usual(other) < loads.usual(node) && !loads.takesTurnsWith(node, other);
    }

    private static Optional<Step> relieve(int shard, Node leader, Situation situation) {
        Loads loads = situation.loads();
        String from = leader.getName();
        if (!loads.isOverloaded(from)) {
            return Optional.empty();
        }
        Work work = Work.ofLeading(leader, shard, situation);
        ToDoubleFunction<String> predicted = node -> loads.of(node) + work.on(node, situation);
        return backups(shard, leader, situation)
                .filter(to -> isRefuge(to, from, situation))
                .min(comparingDouble(predicted))
                .filter(to -> predicted.applyAsDouble(to) <= loads.of(from) - Loads.MARGIN)
                .map(to -> handOver(
                        shard,
                        from,
                        to,
                        // What waits for the shard gains too, so this goes before the node's other roles.
                        1 + loads.of(from) - predicted.applyAsDouble(to),
                        "%s, and %s would have %s"
                                .formatted(loads.describe(from), to, Step.figure(predicted.applyAsDouble(to))),
                        Gauge.loadUnder("shard " + shard + "'s leader", from, to)));
    }

    private static Optional<Step> spread(int shard, Node leader, Map<Integer, Node> leaders, Situation situation) {
        Loads loads = situation.loads();
        String from = leader.getName();
        Work work = Work.ofLeading(leader, shard, situation);
        double limit = Math.max(situation.threshold() - Loads.MARGIN, loads.of(from));
        Optional<String> best = backups(shard, leader, situation)
                .filter(to -> ledBy(to, leaders) <= ledBy(from, leaders) - 2)
                .filter(to -> !loads.isOverloaded(to) && loads.usual(to) <= limit)
                .filter(to -> loads.of(to) + work.on(to, situation) <= limit)
                .min(Comparator.<String>comparingLong(to -> ledBy(to, leaders)).thenComparingDouble(loads::of));
        if (!situation.lasts(new Crowded(shard, from), best.isPresent(), Loads.LASTING)) {
            return Optional.empty();
        }
        return best.map(to -> handOver(
                shard,
                from,
                to,
                Math.max(Loads.MARGIN, work.on(from, situation)),
                "%s leads %s shards, and %s leads %s".formatted(from, ledBy(from, leaders), to, ledBy(to, leaders)),
                new Gauge("the count of shards that " + from + " leads", later -> ledBy(from, leadersIn(later)))));
    }

    private static Step handOver(int shard, String from, String to, double gain, String reason, Gauge gauge) {
        return new Step(
                Step.Cost.ROLE,
                gain,
                "Hand shard %s from %s to %s".formatted(shard, from, to),
                reason,
                Set.of(Step.shard(shard), Step.node(from), Step.node(to)),
                COOL_DOWN,
                gauge,
                draft -> Wishes.lead(draft, shard, to));
    }

    private static Map<Integer, Node> leadersIn(Situation situation) {
        Map<Integer, Node> leaders = new TreeMap<>();
        situation
                .ableNodes()
                .forEach(node -> situation.reports().of(node.getName()).getSeatsList().stream()
                        .filter(seat ->
                                seat.getLeads() && situation.map().shards().containsKey(seat.getGroup()))
                        .forEach(seat -> leaders.put(seat.getGroup(), node)));
        return leaders;
    }

    private static int ledBy(String node, Map<Integer, Node> leaders) {
        return (int) leaders.values().stream()
                .filter(leader -> leader.getName().equals(node))
                .count();
    }
}
