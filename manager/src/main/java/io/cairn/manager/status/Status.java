package io.cairn.manager.status;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import io.cairn.manager.member.Reports;
import io.cairn.manager.member.Seats;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.ClusterStatus.Health;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.DiskStatus;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.NodeReport;
import io.cairn.protocol.wire.NodeStatus;
import io.cairn.protocol.wire.Seat;
import io.cairn.protocol.wire.Shard;
import io.cairn.protocol.wire.ShardStatus;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;

/** Puts a {@link ClusterStatus} together from the committed map and the nodes' last reports. */
public final class Status {
    private record FileSystem(String host, long device) {}

    private final Set<FileSystem> counted = new HashSet<>();
    private final ClusterStatus.Builder status = ClusterStatus.newBuilder();
    private final ClusterMap map;
    private final Reports reports;
    private final Problems problems;

    private Status(ClusterMap map, Reports reports) {
        this.map = map;
        this.reports = reports;
        this.problems = new Problems(map, reports);
    }

    /** {@code isHeard} tells whether a node is reporting, which one that is down may be. */
    public static ClusterStatus of(
            String leader, ClusterMap map, Reports reports, Predicate<String> isHeard, Duration gracePeriod) {
        Status builder = new Status(map, reports);
        Census census = builder.addData();
        builder.addRaftGroups();
        for (Node node :
                map.nodes().values().stream().sorted(comparing(Node::getName)).toList()) {
            builder.addNode(node);
            if (!node.getUp()) {
                builder.problems.ofAbsent(node, isHeard.test(node.getName()), gracePeriod);
            } else if (builder.isUnconfirmed(node)) {
                builder.problems.ofUnconfirmed(node);
            }
        }
        return builder.finish(leader, census);
    }

    /** What a node's own report says of it. */
    public static NodeStatus.Builder describe(Node node, NodeReport report) {
        NodeStatus.Builder status = NodeStatus.newBuilder().setNode(node);
        if (node.getUp()) {
            status.setPid(report.getPid()).setLoad(report.getLoad());
        }
        for (DiskReport disk : report.getDisksList()) {
            status.addDisks(DiskStatus.newBuilder()
                    .setId(disk.getId())
                    .setPath(disk.getPath())
                    .setUp(disk.getUp() && node.getUp())
                    .setUsedBytes(disk.getUsedBytes())
                    .setCapacityBytes(disk.getCapacityBytes())
                    .setFreeBytes(disk.getFreeBytes())
                    .setDevice(disk.getDevice()));
        }
        return status;
    }

    private Census addData() {
        Census census = Census.of(map);
        int usableNodes = (int) map.disks().values().stream()
                .filter(disk ->
                        disk.getUp() && requireNonNull(map.nodeOf(disk.getId())).getUp())
                .map(Disk::getNode)
                .distinct()
                .count();
        problems.ofData(census, usableNodes);
        status.setReplicas(Math.min(Defaults.REPLICAS, usableNodes))
                .setGroups(census.groups())
                .addAllLostGroups(census.lost())
                .setDegradedGroups(census.degraded())
                .setRepairingGroups(census.copying());
        return census;
    }

    private void addRaftGroups() {
        problems.ofRaftGroup(Seats.MANAGER);
        for (Shard shard : map.shards().values()) {
            problems.ofRaftGroup(shard.getId());
            status.addShards(ShardStatus.newBuilder()
                    .setId(shard.getId())
                    .setLeader(reports.leader(map, shard.getId())
                            .map(Node::getName)
                            .orElse(""))
                    .addAllMembers(shard.getMembersList()));
        }
    }

    private void addNode(Node node) {
        NodeStatus described = describe(node, reports.of(node.getName())).build();
        status.addNodes(described);
        if (node.getUp()) {
            problems.ofDamage(reports.of(node.getName()));
        }
        for (DiskStatus disk : described.getDisksList()) {
            if (node.getUp()) {
                problems.ofDisk(node, disk);
            }
            if (disk.getUp()) {
                status.setUsedBytes(status.getUsedBytes() + disk.getUsedBytes());
            }
            if (disk.getUp() && counted.add(new FileSystem(node.getHost(), disk.getDevice()))) {
                status.setCapacityBytes(status.getCapacityBytes() + disk.getCapacityBytes())
                        .setFreeBytes(status.getFreeBytes() + disk.getFreeBytes());
            }
        }
    }

    private ClusterStatus finish(String leader, Census census) {
        boolean writable = census.isWritable()
                && map.nodes().values().stream().noneMatch(this::isUnconfirmed)
                && status.getShardsList().stream()
                        .noneMatch(shard -> shard.getLeader().isEmpty());
        boolean whole = census.degraded() == 0 && status.getNodesList().stream().allMatch(this::isWhole);
        return status.setHealth(!writable ? Health.UNAVAILABLE : whole ? Health.OK : Health.DEGRADED)
                .setWritable(writable)
                .setManager(leader)
                .setEpoch(map.epoch())
                .addAllProblems(problems.sentences())
                .build();
    }

    /** The map calls the node up, but this leader has not heard the process that its chains count on. */
    private boolean isUnconfirmed(Node node) {
        return node.getUp() && reports.of(node.getName()).getNode().getIncarnation() != node.getIncarnation();
    }

    private boolean isWhole(NodeStatus described) {
        Node node = described.getNode();
        NodeReport report = reports.of(node.getName());
        return node.getUp()
                && report.getDamagedFiles() == 0
                && report.getDisksList().stream().noneMatch(DiskReport::getDamaged)
                && described.getDisksList().stream().allMatch(DiskStatus::getUp)
                && node.getSeatsList().stream()
                        .allMatch(seat -> seat.getState() == Seat.State.VOTING
                                && reports.seat(node, seat.getGroup()).getStamp() > 0);
    }
}
