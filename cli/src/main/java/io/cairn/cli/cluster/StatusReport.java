package io.cairn.cli.cluster;

import io.cairn.cli.local.LocalNode;
import io.cairn.protocol.map.Roles;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.DiskStatus;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.NodeStatus;
import io.cairn.protocol.wire.ShardStatus;
import io.netty.util.NetUtil;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToLongFunction;

/** A cluster's status with its nodes in order, and the words that its text and its JSON share. */
final class StatusReport {
    /** Puts node2 before node10. */
    private static final Comparator<String> NAME_ORDER =
            Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());

    private final ClusterStatus status;
    private final List<NodeStatus> nodes;

    /** What this machine knows of its own nodes completes what the cluster says, which may be nothing. */
    StatusReport(ClusterStatus status, List<LocalNode> localNodes) {
        this.status = status;
        Map<String, NodeStatus> byName = new HashMap<>();
        status.getNodesList().forEach(node -> byName.put(node.getNode().getName(), node));
        for (LocalNode local : localNodes) {
            // One that the manager does not list has been drained.
            if (byName.containsKey(local.name()) || status.getManager().isEmpty()) {
                byName.put(local.name(), complete(byName.getOrDefault(local.name(), silent(local)), local));
            }
        }
        this.nodes = byName.values().stream()
                .sorted(Comparator.comparing(node -> node.getNode().getName(), NAME_ORDER))
                .toList();
    }

    ClusterStatus status() {
        return status;
    }

    List<NodeStatus> nodes() {
        return nodes;
    }

    static String state(ShardStatus shard) {
        if (shard.getDormant()) {
            return "dormant";
        }
        return shard.getMoving() ? "moving" : "active";
    }

    private static NodeStatus silent(LocalNode local) {
        return NodeStatus.newBuilder()
                .setNode(Node.newBuilder()
                        .setName(local.name())
                        .setHost(local.address().getHostString())
                        .setPort(local.address().getPort()))
                .build();
    }

    private static NodeStatus complete(NodeStatus reported, LocalNode local) {
        NodeStatus.Builder node = reported.toBuilder().setPid(local.pid().orElse(0));
        if (reported.getDisksList().stream().allMatch(disk -> disk.getPath().isEmpty())) {
            node.clearDisks();
            local.disks().forEach(disk -> node.addDisks(DiskStatus.newBuilder().setPath(disk.toString())));
        }
        return node.build();
    }

    String health() {
        return status.getHealth().name().toLowerCase(Locale.ROOT);
    }

    static String state(NodeStatus node) {
        return node.getNode().getUp() && !node.getNode().getStopping() ? "up" : "down";
    }

    static String address(NodeStatus node) {
        return NetUtil.toSocketAddressString(
                node.getNode().getHost(), node.getNode().getPort());
    }

    static List<String> roles(NodeStatus node) {
        return Roles.names(Roles.of(node.getNode()));
    }

    static long sum(NodeStatus node, ToLongFunction<DiskStatus> bytes) {
        return node.getDisksList().stream().mapToLong(bytes).sum();
    }
}
