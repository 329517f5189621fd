package io.cairn.manager.member;

import io.cairn.protocol.Defaults;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.Roles;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Role;
import io.cairn.protocol.wire.Seat;
import io.cairn.protocol.wire.Shard;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** Reads the seats of Raft groups off the nodes that hold them. */
public final class Seats {
    /** The manager's group. Shards have their own ids. */
    public static final int MANAGER = 0;
    /** How many members a group has where there are enough nodes. */
    public static final int PER_GROUP = 3;

    private Seats() {}

    public static Optional<Seat> of(Node node, int group) {
        return node.getSeatsList().stream()
                .filter(seat -> seat.getGroup() == group)
                .findAny();
    }

    /** The nodes that have a seat in the group, in any state. */
    public static List<Node> holders(Collection<Node> nodes, int group) {
        return nodes.stream().filter(node -> of(node, group).isPresent()).toList();
    }

    public static boolean isIn(Seat.State state, Node node, int group) {
        return of(node, group).filter(seat -> seat.getState() == state).isPresent();
    }

    /** Whether the seat is one of those with which a further shard was founded. */
    public static boolean isFounders(Seat seat) {
        return seat.getLineage() != 0 && seat.getSinceEpoch() == seat.getLineage();
    }

    public static Node.Builder without(Node node, int group) {
        List<Seat> others = node.getSeatsList().stream()
                .filter(seat -> seat.getGroup() != group)
                .toList();
        return node.toBuilder().clearSeats().addAllSeats(others);
    }

    /** How many of the nodes share a rack with this one. */
    public static long inRackOf(Node node, List<Node> nodes) {
        return nodes.stream()
                .filter(other -> other.getRack().equals(node.getRack()))
                .count();
    }

    /** How many members the group should have. */
    public static int wanted(ClusterMap map, int group) {
        return map.shards().getOrDefault(group, Shard.getDefaultInstance()).getSolitary() ? 1 : PER_GROUP;
    }

    /** Whether the node's roles allow it a seat in the group. */
    public static boolean mayHold(Node node, int group) {
        return Roles.has(node, group == MANAGER ? Role.MANAGER : Role.METADATA);
    }

    /** A new cluster's nodes, with the seats that every founder works out alike before there is a manager. */
    public static List<Node> founding(List<Node> founders) {
        List<Node> nodes = new ArrayList<>();
        for (Node founder : founders) {
            Node.Builder node = founder.toBuilder();
            if (nodes.size() < PER_GROUP) {
                node.addSeats(Seat.newBuilder().setGroup(MANAGER).setState(Seat.State.VOTING))
                        .addSeats(
                                Seat.newBuilder().setGroup(Defaults.ROOT_SHARD).setState(Seat.State.VOTING));
            }
            nodes.add(node.build());
        }
        return nodes;
    }

    /** The group as a sentence names it. */
    public static String describe(int group) {
        return group == MANAGER ? "the manager" : "metadata shard " + group;
    }
}
