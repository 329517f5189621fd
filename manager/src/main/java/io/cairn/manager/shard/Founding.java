package io.cairn.manager.shard;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.cairn.manager.balance.Gauge;
import io.cairn.manager.balance.Situation;
import io.cairn.manager.balance.Step;
import io.cairn.manager.map.Draft;
import io.cairn.manager.member.Reports;
import io.cairn.manager.member.Seats;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.Roles;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Role;
import io.cairn.protocol.wire.Seat;
import io.cairn.protocol.wire.Shard;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Founds the next shard. Its seats are offered to the processes that run now, so no later one can found it again. The
 * map lists the shard only once all of them have opened it and one leads. Until then nobody can have stored anything in
 * it, so a founding that loses a member is simply given up.
 */
public final class Founding {
    /** Each seat costs its node some threads and buffers, which cannot be shared. */
    static final int MAX_SEATS_PER_NODE = 16;

    private static final Duration COOL_DOWN = Duration.ofSeconds(4);

    private Founding() {}

    /** Ids are dense, since no shard is ever removed. */
    static int nextId(ClusterMap map) {
        return map.shards().size() + 1;
    }

    static boolean isUnderWay(ClusterMap map) {
        return !Seats.holders(map.nodes().values(), nextId(map)).isEmpty();
    }

    static boolean mayFound(Node node) {
        return isAble(node) && node.getSeatsCount() < MAX_SEATS_PER_NODE;
    }

    static boolean isAble(Node node) {
        return node.getUp() && !node.getStopping() && !node.getDraining() && Roles.has(node, Role.METADATA);
    }

    /** The nodes for a new shard, its leader first and then over racks. Empty if too few can take a seat. */
    static List<Node> founders(ClusterMap map, Reports reports, Predicate<Node> mayLead) {
        Set<String> leaders = map.shards().keySet().stream()
                .flatMap(shard -> reports.leader(map, shard).stream())
                .map(Node::getName)
                .collect(toSet());
        Comparator<Node> idlest = Comparator.comparingInt(reports::coarseLoad)
                .thenComparingInt(Node::getSeatsCount)
                .thenComparing(Node::getName);
        List<Node> free = new ArrayList<>(
                map.nodes().values().stream().filter(Founding::mayFound).toList());
        List<Node> chosen = new ArrayList<>();
        Optional<Node> next = free.stream()
                .filter(mayLead)
                .min(comparing((Node node) -> leaders.contains(node.getName())).thenComparing(idlest));
        int size = sizeAmong(map, free.size());
        while (next.isPresent() && chosen.size() < size) {
            chosen.add(next.get());
            free.remove(next.get());
            next = free.stream()
                    .min(Comparator.<Node>comparingLong(node -> Seats.inRackOf(node, chosen))
                            .thenComparing(idlest));
        }
        return chosen.size() == size ? chosen : List.of();
    }

    /** A new shard is never less safe than the first. */
    private static int sizeAmong(ClusterMap map, int nodes) {
        boolean alone = first(map).getMembersCount() == 1 && nodes < Seats.PER_GROUP;
        return alone ? 1 : Seats.wanted(map, Defaults.ROOT_SHARD);
    }

    /** The balancer's step. Empty if too few nodes can take a seat. */
    static Optional<Step> step(
            Situation situation, Predicate<Node> mayLead, Step.Cost cost, double gain, String reason) {
        int id = nextId(situation.map());
        List<Node> founders = founders(situation.map(), situation.reports(), mayLead);
        if (founders.isEmpty()) {
            return Optional.empty();
        }
        Gauge missing = new Gauge(
                "what is missing of shard " + id, later -> later.map().shards().containsKey(id) ? 0 : 1);
        return Optional.of(new Step(
                cost,
                gain,
                "Found shard %s, led by %s".formatted(id, founders.getFirst().getName()),
                reason,
                Set.of("founding"),
                COOL_DOWN,
                missing,
                draft -> start(draft, founders)));
    }

    /** Does nothing if a founding is under way. */
    static void start(Draft draft, List<Node> founders) {
        ClusterMap map = draft.topology();
        if (isUnderWay(map)) {
            return;
        }
        for (Node founder : founders) {
            Node node = requireNonNull(map.nodes().get(founder.getName()));
            draft.put(node.toBuilder()
                    .addSeats(Seat.newBuilder()
                            .setGroup(nextId(map))
                            .setState(Seat.State.VOTING)
                            .setSinceEpoch(draft.epoch())
                            .setLineage(draft.epoch())
                            .setOfferedTo(node.getIncarnation())
                            .setPreferred(founder.equals(founders.getFirst())))
                    .build());
        }
    }

    /** Lists the shard that is being founded if it is ready, or gives it up if it never will be. */
    public static void plan(Draft draft, Reports reports) {
        ClusterMap map = draft.topology();
        int id = nextId(map);
        List<Node> founders = Seats.holders(map.nodes().values(), id);
        if (founders.stream()
                .anyMatch(node -> !node.getUp() || seatOf(node, id).getOfferedTo() != node.getIncarnation())) {
            founders.forEach(node -> draft.put(Seats.without(node, id).build()));
        } else if (reports.leader(map, id).isPresent()
                && founders.stream()
                        .allMatch(node -> reports.seat(node, id).getLineage()
                                == seatOf(node, id).getLineage())) {
            draft.put(Shard.newBuilder()
                    .setId(id)
                    .addAllMembers(founders.stream().map(Node::getName).sorted().toList())
                    .setSolitary(first(map).getSolitary())
                    .setKeepsGarbage(first(map).getKeepsGarbage())
                    .build());
        }
    }

    private static Seat seatOf(Node node, int group) {
        return Seats.of(node, group).orElseThrow();
    }

    static Shard first(ClusterMap map) {
        return requireNonNull(map.shards().get(Defaults.ROOT_SHARD));
    }
}
