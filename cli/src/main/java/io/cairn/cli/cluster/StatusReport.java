package io.cairn.cli.cluster;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import io.cairn.cli.console.Console;
import io.cairn.cli.console.Table;
import io.cairn.cli.console.Units;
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
import java.util.StringJoiner;
import java.util.function.ToLongFunction;

/** A cluster's status, for people or as JSON. */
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

    void print(Console console) {
        try (Table summary = new Table(console, "ll", 2)) {
            summary.row("Health:", health());
            summary.row(
                    "Space:",
                    "%s used, %s free of %s"
                            .formatted(
                                    Units.size(status.getUsedBytes()),
                                    Units.size(status.getFreeBytes()),
                                    Units.size(status.getCapacityBytes())));
            summary.row("Copies:", status.getReplicas() + " of all new data");
            if (!nodes.isEmpty()) {
                summary.row("Repairs:", repairs());
            }
        }
        if (nodes.isEmpty()) {
            console.println("An administrator's credential also shows nodes, repairs and problems.");
            return;
        }
        console.println("");
        try (Table table = new Table(console, "lllllrrrrrrl", 2)) {
            table.row(
                    "NODE", "STATE", "RACK", "ROLES", "ADDRESS", "PID", "LOAD", "CPU", "NET", "USED", "FREE", "LEADS");
            for (NodeStatus node : nodes) {
                table.row(
                        node.getNode().getName(),
                        state(node),
                        node.getNode().getRack().isEmpty()
                                ? "-"
                                : node.getNode().getRack(),
                        roles(node).size() == Roles.ALL.size() ? "all" : String.join(",", roles(node)),
                        address(node),
                        node.getPid() == 0 ? "-" : Long.toString(node.getPid()),
                        String.format(Locale.ROOT, "%.2f", node.getLoad()),
                        Math.round(100 * node.getUsage().getCpu()) + "%",
                        Math.round(100 * node.getUsage().getNetwork()) + "%",
                        Units.shortSize(sum(node, DiskStatus::getUsedBytes)),
                        Units.shortSize(sum(node, DiskStatus::getFreeBytes)),
                        leaderships(node.getNode().getName()));
            }
        }
        if (status.getShardsCount() > 1) {
            printShards(console);
        }
        List<String> overloaded = nodes.stream()
                .filter(node -> node.getUsage().getOverloaded())
                .map(node -> node.getNode().getName())
                .toList();
        if (!overloaded.isEmpty()) {
            console.println("");
            console.println(
                    "Overloaded: " + String.join(", ", overloaded) + ". 'cairn balance' shows what is being done.");
        }
        if (status.getProblemsCount() > 0) {
            console.println("");
            status.getProblemsList().forEach(console::println);
        }
    }

    JsonObject toJson() {
        JsonObject json = new JsonObject();
        json.addProperty("health", health());
        json.addProperty("writable", status.getWritable());
        json.add("problems", Json.array(status.getProblemsList()));
        Json.addSpace(json, status);
        json.addProperty("groups", status.getGroups());
        json.addProperty("degradedGroups", status.getDegradedGroups());
        json.addProperty("repairingGroups", status.getRepairingGroups());
        json.addProperty("movingGroups", status.getMovingGroups());
        json.addProperty("lostGroups", status.getLostGroupsCount());
        json.addProperty("epoch", status.getEpoch());
        json.addProperty("manager", status.getManager().isEmpty() ? null : status.getManager());
        JsonArray nodeList = new JsonArray();
        nodes.forEach(node -> nodeList.add(toJson(node)));
        json.add("nodes", nodeList);
        JsonArray shardList = new JsonArray();
        status.getShardsList().forEach(shard -> shardList.add(toJson(shard)));
        json.add("shards", shardList);
        return json;
    }

    private static JsonObject toJson(NodeStatus node) {
        JsonObject json = new JsonObject();
        json.addProperty("name", node.getNode().getName());
        json.addProperty("state", state(node));
        json.addProperty("rack", node.getNode().getRack());
        json.add("roles", Json.array(roles(node)));
        json.addProperty("draining", node.getNode().getDraining());
        json.addProperty("address", address(node));
        if (!node.getNode().getReplicationHost().isEmpty()) {
            json.addProperty(
                    "replicationAddress",
                    NetUtil.toSocketAddressString(
                            node.getNode().getReplicationHost(), node.getNode().getReplicationPort()));
        }
        if (node.getPid() != 0) {
            json.addProperty("pid", node.getPid());
        }
        json.add(
                "disks",
                Json.array(node.getDisksList().stream().map(DiskStatus::getPath).toList()));
        json.addProperty("load", node.getLoad());
        json.addProperty("cpu", node.getUsage().getCpu());
        json.addProperty("network", node.getUsage().getNetwork());
        json.addProperty("disk", node.getUsage().getDisk());
        json.addProperty("overloaded", node.getUsage().getOverloaded());
        json.addProperty("spared", node.getNode().getSpared());
        json.addProperty("usedBytes", sum(node, DiskStatus::getUsedBytes));
        json.addProperty("freeBytes", sum(node, DiskStatus::getFreeBytes));
        return json;
    }

    private void printShards(Console console) {
        console.println("");
        try (Table table = new Table(console, "lllrrrl", 2)) {
            table.row("SHARD", "STATE", "LEADER", "LOAD", "CALLS/S", "INODES", "MEMBERS");
            for (ShardStatus shard : status.getShardsList()) {
                table.row(
                        Integer.toString(shard.getId()),
                        state(shard),
                        shard.getLeader().isEmpty() ? "-" : shard.getLeader(),
                        String.format(Locale.ROOT, "%.2f", shard.getLoad()),
                        Long.toString(Math.round(shard.getOperations())),
                        Long.toString(shard.getInodes()),
                        String.join(",", shard.getMembersList()));
            }
        }
    }

    private static String state(ShardStatus shard) {
        if (shard.getDormant()) {
            return "dormant";
        }
        return shard.getMoving() ? "moving" : "active";
    }

    private static JsonObject toJson(ShardStatus shard) {
        JsonObject json = new JsonObject();
        json.addProperty("id", shard.getId());
        json.addProperty("leader", shard.getLeader().isEmpty() ? null : shard.getLeader());
        json.add("members", Json.array(shard.getMembersList()));
        json.addProperty("state", state(shard));
        json.addProperty("load", shard.getLoad());
        json.addProperty("operations", shard.getOperations());
        json.addProperty("inodes", shard.getInodes());
        return json;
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

    private String health() {
        return status.getHealth().name().toLowerCase(Locale.ROOT);
    }

    private String repairs() {
        if (status.getDegradedGroups() == 0 && status.getMovingGroups() > 0) {
            return "none needed; %s of %s placement groups are moving to other disks"
                    .formatted(status.getMovingGroups(), status.getGroups());
        }
        return status.getDegradedGroups() == 0 && status.getRepairingGroups() == 0
                ? "none needed"
                : "%s of %s placement groups lack copies; %s being copied now"
                        .formatted(status.getDegradedGroups(), status.getGroups(), status.getRepairingGroups());
    }

    private String leaderships(String node) {
        StringJoiner roles = new StringJoiner(", ").setEmptyValue("-");
        if (status.getManager().equals(node)) {
            roles.add("manager");
        }
        status.getShardsList().stream()
                .filter(shard -> shard.getLeader().equals(node))
                .forEach(shard -> roles.add("shard " + shard.getId()));
        return roles.toString();
    }

    private static String state(NodeStatus node) {
        return node.getNode().getUp() && !node.getNode().getStopping() ? "up" : "down";
    }

    private static String address(NodeStatus node) {
        return NetUtil.toSocketAddressString(
                node.getNode().getHost(), node.getNode().getPort());
    }

    private static List<String> roles(NodeStatus node) {
        return Roles.names(Roles.of(node.getNode()));
    }

    private static long sum(NodeStatus node, ToLongFunction<DiskStatus> bytes) {
        return node.getDisksList().stream().mapToLong(bytes).sum();
    }
}
