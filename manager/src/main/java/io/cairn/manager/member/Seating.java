package io.cairn.manager.member;

import static java.util.Comparator.comparing;

import io.cairn.manager.map.Draft;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Seat;
import io.cairn.protocol.wire.Seat.State;
import io.cairn.protocol.wire.Shard;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Decides which nodes hold one Raft group. It changes one seat at a time, and only while the group has a leader, whose
 * node carries the change out. So a seat is free to be offered again only once a majority has removed its holder.
 */
public final class Seating {
    private final Draft draft;
    private final Reports reports;
    private final int group;
    private final int wanted;

    private Seating(Draft draft, Reports reports, int group) {
        this.draft = draft;
        this.reports = reports;
        this.group = group;
        this.wanted = Seats.wanted(draft.topology(), group);
    }

    /** Plans the manager's group and every shard's. */
    public static void plan(Draft draft, Reports reports) {
        draft.putManagers(new Seating(draft, reports, Seats.MANAGER).plan());
        for (Shard shard : draft.topology().shards().values()) {
            List<String> members = new Seating(draft, reports, shard.getId()).plan();
            draft.put(shard.toBuilder().clearMembers().addAllMembers(members).build());
        }
    }

    private List<String> plan() {
        holders().forEach(this::witness);
        reports.leader(draft.topology(), group).ifPresent(leader -> {
            long settledEpoch = reports.seat(leader, group).getSettledEpoch();
            holders().forEach(node -> advance(node, settledEpoch));
            if (holders().stream().allMatch(node -> Seats.isIn(State.VOTING, node, group))) {
                startChange(holders());
            }
        });
        return holders().stream().map(Node::getName).sorted().toList();
    }

    private void witness(Node node) {
        long stamp = reports.seat(node, group).getStamp();
        if (stamp > seatOf(node).getWitnessed()) {
            put(node, seatOf(node).toBuilder().setWitnessed(stamp));
        }
    }

    private void advance(Node node, long settledEpoch) {
        Seat seat = seatOf(node);
        boolean done = settledEpoch >= seat.getSinceEpoch();
        if (seat.getState() == State.LEAVING && done) {
            draft.put(Seats.without(node, group).build());
        } else if (seat.getState() == State.JOINING && done) {
            move(node, State.VOTING);
        } else if (seat.getState() == State.JOINING
                && (!node.getUp() || node.getIncarnation() != seat.getOfferedTo())) {
            move(node, State.LEAVING);
        }
    }

    private void startChange(List<Node> holders) {
        Optional<Node> useless = holders.stream()
                .filter(node ->
                        !reports.seat(node, group).getForfeit().isEmpty() || (node.getOut() && node.getDraining()))
                .findFirst();
        if (useless.isPresent()) {
            move(useless.get(), State.LEAVING);
        } else if (holders.size() > wanted) {
            move(leastUseful(holders), State.LEAVING);
        } else {
            recruit(holders.stream().filter(this::mayStay).toList());
        }
    }

    private boolean mayStay(Node node) {
        return !node.getOut()
                && !node.getDraining()
                && Seats.mayHold(node, group)
                && Seats.of(node, group).filter(Seat::getUnwanted).isEmpty();
    }

    private Node leastUseful(List<Node> holders) {
        return Collections.max(
                holders,
                comparing(Node::getOut)
                        .thenComparing(node -> !mayStay(node))
                        .thenComparing(node -> !node.getUp())
                        .thenComparingLong(node -> Seats.inRackOf(node, holders))
                        .thenComparing(node -> !reports.seat(node, group).getLeads())
                        .thenComparingInt(reports::coarseLoad));
    }

    private void recruit(List<Node> staying) {
        boolean wanting = staying.size() < wanted;
        boolean crowded = staying.stream().allMatch(Node::getUp)
                && staying.stream().anyMatch(node -> Seats.inRackOf(node, staying) > 1);
        List<Node> candidates = draft.topology().nodes().values().stream()
                .filter(node ->
                        node.getUp() && mayStay(node) && Seats.of(node, group).isEmpty())
                .toList();
        // Two members stop for good when either is lost, so a lone one waits until it can go on to three.
        if (holders().size() == 1 && staying.size() + candidates.size() < wanted) {
            return;
        }
        candidates.stream()
                .filter(node -> wanting || (crowded && Seats.inRackOf(node, staying) == 0))
                .min(Comparator.<Node>comparingLong(node -> Seats.inRackOf(node, staying))
                        .thenComparingInt(reports::coarseLoad)
                        .thenComparingInt(Node::getSeatsCount)
                        .thenComparing(Node::getName))
                .filter(this::hasLetGo)
                .ifPresent(node -> put(
                        node,
                        Seat.newBuilder()
                                .setGroup(group)
                                .setState(State.JOINING)
                                .setLineage(seatOf(holders().getFirst()).getLineage())
                                .setSinceEpoch(draft.epoch())
                                .setOfferedTo(node.getIncarnation())));
    }

    /** A node empties its files on an offer. A former member that still ran could be added first, and then forget. */
    private boolean hasLetGo(Node node) {
        return reports.of(node.getName()).hasNode() && reports.seat(node, group).getStamp() == 0;
    }

    private List<Node> holders() {
        return Seats.holders(draft.topology().nodes().values(), group);
    }

    private Seat seatOf(Node node) {
        return Seats.of(node, group).orElseThrow();
    }

    private void move(Node node, State state) {
        put(node, seatOf(node).toBuilder().setState(state).setSinceEpoch(draft.epoch()));
    }

    private void put(Node node, Seat.Builder seat) {
        draft.put(Seats.without(node, group).addSeats(seat).build());
    }
}
