package io.cairn.manager.status;

import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.NodeStatus;
import java.util.HashMap;
import java.util.Map;

/** A status, ready to be cut down to its totals and one node. */
public final class Brief {
    private final ClusterStatus totals;
    private final Map<String, NodeStatus> nodes = new HashMap<>();

    public Brief(ClusterStatus whole) {
        whole.getNodesList().forEach(node -> nodes.put(node.getNode().getName(), node));
        long up = nodes.values().stream().filter(node -> node.getNode().getUp()).count();
        totals = whole.toBuilder()
                .clearNodes()
                .clearLostGroups()
                .clearProblems()
                .setCounts(ClusterStatus.Counts.newBuilder()
                        .setNodes(nodes.size())
                        .setNodesUp((int) up)
                        .setLostGroups(whole.getLostGroupsCount()))
                .build();
    }

    public ClusterStatus about(String node) {
        NodeStatus described = nodes.get(node);
        return described == null
                ? totals
                : totals.toBuilder().addNodes(described).build();
    }
}
