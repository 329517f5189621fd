package io.cairn.node.link;

import static java.util.stream.Collectors.joining;

import io.cairn.manager.member.Seats;
import io.cairn.manager.status.Problems;
import io.cairn.manager.status.Status;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.NodeReport;
import io.cairn.protocol.wire.Roster;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/** The little that a node can say of the cluster while it has no manager to ask. */
final class OwnStatus {
    private OwnStatus() {}

    /** {@code refusal} is why the manager turns this node away, or empty. */
    static ClusterStatus of(NodeReport own, Roster roster, Predicate<Node> seemsUp, String refusal) {
        String self = own.getNode().getName();
        Map<String, Node> nodes = new TreeMap<>(Map.of(self, own.getNode()));
        roster.getNodesList().forEach(node -> nodes.put(node.getName(), node));
        ClusterStatus.Builder status = ClusterStatus.newBuilder()
                .setHealth(ClusterStatus.Health.UNAVAILABLE)
                .setEpoch(roster.getEpoch())
                .addProblems(
                        refusal.isEmpty() ? noManager(self, roster) : "The manager refuses " + self + ": " + refusal);
        own.getSeatsList().stream()
                .filter(seat -> !seat.getForfeit().isEmpty())
                .forEach(seat -> status.addProblems(Problems.forfeited(self, seat)));
        for (Node known : nodes.values()) {
            Node node = known.toBuilder().setUp(seemsUp.test(known)).build();
            status.addNodes(Status.describe(node, node.getName().equals(self) ? own : NodeReport.getDefaultInstance()));
            if (!node.getUp()) {
                status.addProblems(
                        node.getName() + " does not answer. Start it again ('cairn up' does, for a local cluster).");
            }
        }
        return status.build();
    }

    private static String noManager(String self, Roster roster) {
        String members = Seats.holders(roster.getNodesList(), Seats.MANAGER).stream()
                .map(Node::getName)
                .collect(joining(", "));
        return members.isEmpty()
                ? self + " has not reached the cluster yet. See that the nodes that it joins through are running."
                : ("%s cannot reach the manager, so this is only its own view and failures are not being repaired. If"
                                + " this lasts, see that most of these nodes run: %s.")
                        .formatted(self, members);
    }
}
