package io.cairn.cli.cluster;

import com.google.gson.JsonObject;
import io.cairn.cli.console.Json;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.DiskStatus;
import io.cairn.protocol.wire.NodeStatus;
import io.cairn.protocol.wire.ShardStatus;
import io.netty.util.NetUtil;

/** A status for scripts. */
final class StatusJson {
    private StatusJson() {}

    static JsonObject of(StatusReport report) {
        ClusterStatus status = report.status();
        JsonObject json = new JsonObject();
        json.addProperty("health", report.health());
        json.addProperty("writable", status.getWritable());
        json.add("problems", Json.array(status.getProblemsList()));
        addSpace(json, status);
        json.addProperty("groups", status.getGroups());
        json.addProperty("degradedGroups", status.getDegradedGroups());
        json.addProperty("repairingGroups", status.getRepairingGroups());
        json.addProperty("movingGroups", status.getMovingGroups());
        json.addProperty("lostGroups", status.getLostGroupsCount());
        json.addProperty("epoch", status.getEpoch());
        json.addProperty("manager", status.getManager().isEmpty() ? null : status.getManager());
        json.add("nodes", Json.array(report.nodes(), StatusJson::toJson));
        json.add("shards", Json.array(status.getShardsList(), StatusJson::toJson));
        return json;
    }

    static void addSpace(JsonObject json, ClusterStatus status) {
        json.addProperty("capacityBytes", status.getCapacityBytes());
        json.addProperty("usedBytes", status.getUsedBytes());
        json.addProperty("freeBytes", status.getFreeBytes());
        json.addProperty("replicas", status.getReplicas());
    }

    private static JsonObject toJson(NodeStatus node) {
        JsonObject json = new JsonObject();
        json.addProperty("name", node.getNode().getName());
        json.addProperty("state", StatusReport.state(node));
        json.addProperty("rack", node.getNode().getRack());
        json.add("roles", Json.array(StatusReport.roles(node)));
        json.addProperty("draining", node.getNode().getDraining());
        json.addProperty("address", StatusReport.address(node));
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
        json.addProperty("usedBytes", StatusReport.sum(node, DiskStatus::getUsedBytes));
        json.addProperty("freeBytes", StatusReport.sum(node, DiskStatus::getFreeBytes));
        return json;
    }

    private static JsonObject toJson(ShardStatus shard) {
        JsonObject json = new JsonObject();
        json.addProperty("id", shard.getId());
        json.addProperty("leader", shard.getLeader().isEmpty() ? null : shard.getLeader());
        json.add("members", Json.array(shard.getMembersList()));
        json.addProperty("state", StatusReport.state(shard));
        json.addProperty("load", shard.getLoad());
        json.addProperty("operations", shard.getOperations());
        json.addProperty("inodes", shard.getInodes());
        return json;
    }
}
