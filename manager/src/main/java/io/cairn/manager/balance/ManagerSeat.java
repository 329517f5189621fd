package io.cairn.manager.balance;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;

import io.cairn.manager.member.Seats;
import io.cairn.protocol.map.Roles;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Role;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/**
 * Moves the manager to the least loaded metadata node: when its own is overloaded, and soon after an election, which
 * pays no heed to load. That is a hand-over once the cluster has settled, so it adds nothing to a failover's pause.
 */
final class ManagerSeat implements Tactic {
    /** A subject of hand-overs alone, by which a new leader can tell that it was chosen. */
    static final String HAND_OVER = "leader of the manager";

    private static final Duration AFTER_ELECTION = Duration.ofMinutes(2);

    private record Lighter(String node) {}

    private final boolean wasChosen;
    private final long electedAt;

    ManagerSeat(boolean wasChosen, long now) {
        this.wasChosen = wasChosen;
        this.electedAt = now;
    }

    @Override
    public List<Step> propose(Situation situation) {
        return situation
                .reports()
                .leader(situation.map(), Seats.MANAGER)
                .filter(leader -> Wishes.isSettled(situation.map(), Seats.MANAGER))
                .flatMap(leader -> move(leader, situation))
                .stream()
                .toList();
    }

    private Optional<Step> move(Node leader, Situation situation) {
        Loads loads = situation.loads();
        String from = leader.getName();
        Work work = Work.ofLeading(leader, Seats.MANAGER, situation);
        ToDoubleFunction<String> predicted = node -> loads.of(node) + work.on(node, situation);
        Predicate<String> helps = to ->
                predicted.applyAsDouble(to) <= loads.of(from) - Loads.MARGIN && Leaders.isRefuge(to, from, situation);
        Optional<String> member = Leaders.backups(Seats.MANAGER, leader, situation)
                .filter(helps)
                .min(Comparator.<String, Boolean>comparing(node -> !isForMetadata(node, situation))
                        .thenComparingDouble(predicted));
        Node worst = leastUseful(leader, situation);
        Optional<String> outsider = recruit(worst, situation)
                .filter(to -> Leaders.canRelieve(to, from, situation) && helps.test(to))
                .filter(to -> member.filter(best -> loads.of(best) < loads.of(to) + Loads.MARGIN)
                        .isEmpty());
        boolean lasts = situation.lasts(new Lighter(from), member.isPresent() || outsider.isPresent(), Loads.LASTING);
        boolean isNew = !wasChosen && situation.now() - electedAt < AFTER_ELECTION.toNanos();
        // Each new leader starts the grace periods afresh, so a chain of hand-overs would put repair off for ever.
        boolean mustStay = wasChosen
                && situation.map().nodes().values().stream().anyMatch(node -> !node.getUp() && !node.getOut());
        if (!lasts || mustStay || !(isNew || loads.isOverloaded(from))) {
            return Optional.empty();
        }
        String to = outsider.or(() -> member).orElseThrow();
        return Optional.of(new Step(
                Step.Cost.ROLE,
                loads.of(from) - predicted.applyAsDouble(to),
                outsider.isPresent()
                        ? "Give %s's seat in the manager to %s".formatted(worst.getName(), to)
                        : "Hand the manager from %s to %s".formatted(from, to),
                "%s%s, and %s has %s"
                        .formatted(
                                loads.isOverloaded(from) ? "" : "it is newly elected, ",
                                loads.describe(from),
                                to,
                                Step.figure(loads.of(to))),
                outsider.isPresent() ? Set.of(Step.shard(Seats.MANAGER)) : Set.of(Step.shard(Seats.MANAGER), HAND_OVER),
                Leaders.COOL_DOWN,
                Gauge.loadUnder(outsider.isPresent() ? "that seat" : "the manager", from, to),
                outsider.isPresent()
                        ? draft -> Wishes.makeWay(draft, Seats.MANAGER, worst.getName())
                        : draft -> Wishes.lead(draft, Seats.MANAGER, to)));
    }

    private static Node leastUseful(Node leader, Situation situation) {
        return members(situation).filter(node -> !node.getUp()).findFirst().orElse(leader);
    }

    /** The node that seating would put in a member's place, if the members are then in as many racks. */
    private static Optional<String> recruit(Node replaced, Situation situation) {
        List<String> racks = members(situation)
                .filter(node -> !node.equals(replaced))
                .map(Node::getRack)
                .toList();
        ToIntFunction<Node> crowd = node -> Collections.frequency(racks, node.getRack());
        return situation
                .ableNodes()
                .filter(node -> Seats.mayHold(node, Seats.MANAGER)
                        && Seats.of(node, Seats.MANAGER).isEmpty())
                .min(comparingInt(crowd)
                        .thenComparingDouble(node -> situation.loads().of(node.getName())))
                .filter(node ->
                        racks.size() == Seats.PER_GROUP - 1 && crowd.applyAsInt(node) <= crowd.applyAsInt(replaced))
                .map(Node::getName);
    }

    private static Stream<Node> members(Situation situation) {
        return Seats.holders(situation.map().nodes().values(), Seats.MANAGER).stream();
    }

    private static boolean isForMetadata(String node, Situation situation) {
        return Roles.has(requireNonNull(situation.map().nodes().get(node)), Role.METADATA);
    }
}
