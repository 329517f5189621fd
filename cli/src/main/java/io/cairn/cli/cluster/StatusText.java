package io.cairn.cli.cluster;

import io.cairn.cli.console.Console;
import io.cairn.cli.console.Table;
import io.cairn.cli.console.Units;
import io.cairn.protocol.map.Roles;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.DiskStatus;
import io.cairn.protocol.wire.NodeStatus;
import io.cairn.protocol.wire.ShardStatus;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;

/** A status for people. */
final class StatusText {
    private final StatusReport report;
    private final ClusterStatus status;
    private final Console console;

    StatusText(StatusReport report, Console console) {
        this.report = report;
        this.status = report.status();
        this.console = console;
    }

    void print() {
        printSummary();
        if (report.nodes().isEmpty()) {
            console.println("An administrator's credential also shows nodes, repairs and problems.");
            return;
        }
        printNodes();
        if (status.getShardsCount() > 1) {
            printShards();
        }
        printTrouble();
    }

    private void printSummary() {
        try (Table summary = new Table(console, "ll", 2)) {
            summary.row("Health:", report.health());
            summary.row(
                    "Space:",
                    "%s used, %s free of %s"
                            .formatted(
                                    Units.size(status.getUsedBytes()),
                                    Units.size(status.getFreeBytes()),
                                    Units.size(status.getCapacityBytes())));
            summary.row("Copies:", status.getReplicas() + " of all new data");
            if (!report.nodes().isEmpty()) {
                summary.row("Repairs:", repairs());
            }
        }
    }

    private void printNodes() {
        console.println("");
        try (Table table = new Table(console, "lllllrrrrrrl", 2)) {
            table.row(
                    "NODE", "STATE", "RACK", "ROLES", "ADDRESS", "PID", "LOAD", "CPU", "NET", "USED", "FREE", "LEADS");
            for (NodeStatus node : report.nodes()) {
                table.row(
                        node.getNode().getName(),
                        StatusReport.state(node),
                        node.getNode().getRack().isEmpty()
                                ? "-"
                                : node.getNode().getRack(),
                        StatusReport.roles(node).size() == Roles.ALL.size()
                                ? "all"
                                : String.join(",", StatusReport.roles(node)),
                        StatusReport.address(node),
                        node.getPid() == 0 ? "-" : Long.toString(node.getPid()),
                        String.format(Locale.ROOT, "%.2f", node.getLoad()),
                        Math.round(100 * node.getUsage().getCpu()) + "%",
                        Math.round(100 * node.getUsage().getNetwork()) + "%",
                        Units.shortSize(StatusReport.sum(node, DiskStatus::getUsedBytes)),
                        Units.shortSize(StatusReport.sum(node, DiskStatus::getFreeBytes)),
                        leaderships(node.getNode().getName()));
            }
        }
    }

    private void printTrouble() {
        List<String> overloaded = report.nodes().stream()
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

    private void printShards() {
        console.println("");
        try (Table table = new Table(console, "lllrrrl", 2)) {
            table.row("SHARD", "STATE", "LEADER", "LOAD", "CALLS/S", "INODES", "MEMBERS");
            for (ShardStatus shard : status.getShardsList()) {
                table.row(
                        Integer.toString(shard.getId()),
                        StatusReport.state(shard),
                        shard.getLeader().isEmpty() ? "-" : shard.getLeader(),
                        String.format(Locale.ROOT, "%.2f", shard.getLoad()),
                        Long.toString(Math.round(shard.getOperations())),
                        inodes(shard),
                        String.join(",", shard.getMembersList()));
            }
        }
    }

    /** They are counted from a sample, which misses all of a small shard's. */
    private static String inodes(ShardStatus shard) {
        return shard.getInodes() > 0 || shard.getDormant() ? "~" + shard.getInodes() : "few";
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
}
