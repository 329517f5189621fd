package io.cairn.manager.trust;

import io.cairn.manager.member.Reports;
import io.cairn.manager.member.Seats;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.Node;
import java.util.List;
import java.util.function.Predicate;

/** Which nodes have yet to say that they enforce a revocation, and have it on disk. */
record Confirmations(Reports reports, Predicate<String> isHeard) {
    /**
     * The live nodes that lack the revocations of an epoch. A majority of the manager's nodes must have them in any case,
     * since those are whom a node asks when it starts.
     */
    List<String> missing(ClusterMap map, long epoch) {
        List<Node> managers = Seats.holders(map.nodes().values(), Seats.MANAGER);
        boolean majority = managers.stream().filter(node -> has(node, epoch)).count() > managers.size() / 2;
        return map.nodes().values().stream()
                .filter(node -> node.getUp() || isHeard.test(node.getName()) || (!majority && managers.contains(node)))
                .filter(node -> !has(node, epoch))
                .map(Node::getName)
                .toList();
    }

    private boolean has(Node node, long epoch) {
        return reports.of(node.getName()).getRevocationsEpoch() >= epoch;
    }
}
