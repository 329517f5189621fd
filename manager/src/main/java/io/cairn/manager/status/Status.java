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
import io.cairn.protocol.wire.SeatReport;
import io.cairn.protocol.wire.Shard;
import io.cairn.protocol.wire.ShardStatus;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Puts a {@link ClusterStatus} together from the committed map and the nodes' last reports. */
public final class Status {
    private record FileSystem(String host, long device) {}

    private final Set<FileSystem> counted = new HashSet<>();
    private final ClusterStatus.Builder status = ClusterStatus.newBuilder();
    private final Map<Integer, Long> bytesByPool = new HashMap<>();
    private final ClusterMap map;
    private final Findings findings;
    private final Reports reports;
    private final Problems problems;

    private Status(ClusterMap map, Findings findings, Reports reports) {
        this.map = map;
        this.findings = findings;
        this.reports = reports;
        this.problems = new Problems(map, reports);
    }

    /** {@code isHeard} tells whether a node is reporting, which one that is down may be. */
    static ClusterStatus of(
            String leader,
            ClusterMap map,
            Findings findings,
            Reports reports,
            Predicate<String> isHeard,
            Duration gracePeriod) {
        Status builder = new Status(map, findings, reports);
        builder.addData();
        builder.addRaftGroups();
        findings.riskyRacks().forEach(builder.problems::ofRack);
        for (Node node :
                map.nodes().values().stream().sorted(comparing(Node::getName)).toList()) {
            builder.addNode(node);
            builder.problems.ofLeaving(node);
            if (!node.getUp()) {
                builder.problems.ofAbsent(node, isHeard.test(node.getName()), gracePeriod);
            } else if (builder.isUnconfirmed(node)) {
                builder.problems.ofUnconfirmed(node);
            }
        }
        return builder.finish(leader);
    }

    /** What a node's own report says of it. */
    public static NodeStatus.Builder describe(Node node, NodeReport report) {
        NodeStatus.Builder status = NodeStatus.newBuilder().setNode(node);
        if (node.getUp()) {
            status.setPid(report.getPid()).setLoad(report.getLoad()).setUsage(report.getUsage());
        }
        for (DiskReport disk : report.getDisksList()) {
            status.addDisks(DiskStatus.newBuilder()
                    .setId(disk.getId())
                    .setPath(disk.getPath())
                    .setUp(disk.getUp() && node.getUp())
                    .setUsedBytes(disk.getUsedBytes())
                    .setCapacityBytes(disk.getCapacityBytes())
                    .setFreeBytes(disk.getFreeBytes())
                    .setCopiedBytes(disk.getCopiedBytes())
                    .setDevice(disk.getDevice()));
        }
        return status;
    }

    private void addData() {
        Census census = findings.census();
        int usableNodes = (int) map.disks().values().stream()
                .filter(disk ->
                        disk.getUp() && requireNonNull(map.nodeOf(disk.getId())).getUp())
                .map(Disk::getNode)
                .distinct()
                .count();
        problems.ofData(census, usableNodes);
        findings.coded().forEach((code, groups) -> problems.ofCoded(code, groups, usableNodes));
        status.setReplicas(Math.min(Defaults.REPLICAS, usableNodes))
                .setGroups(census.groups())
                .addAllLostGroups(census.lost())
                .setDegradedGroups(census.degraded())
                .setRepairingGroups(census.copying())
                .setMovingGroups(census.moving());
    }

    private void addRaftGroups() {
        problems.ofRaftGroup(Seats.MANAGER);
        for (Shard shard : map.shards().values()) {
            problems.ofRaftGroup(shard.getId());
            status.addShards(describe(shard));
        }
        problems.ofShards();
    }

    private ShardStatus.Builder describe(Shard shard) {
        Node leader = reports.leader(map, shard.getId()).orElse(Node.getDefaultInstance());
        SeatReport seat = reports.seat(leader, shard.getId());
        return ShardStatus.newBuilder()
                .setId(shard.getId())
                .setLeader(leader.getName())
                .addAllMembers(shard.getMembersList())
                .setLoad(seat.getBusy())
                .setOperations(seat.getLoad().getOperations())
                .setInodes(seat.getLoad().getInodes())
                .setMoving(seat.getLoad().getMoving())
                .setDormant(shard.getDormant());
    }

    private void addNode(Node node) {
        NodeStatus described = describe(node, reports.of(node.getName())).build();
        status.addNodes(described);
        if (node.getUp()) {
            problems.ofDamage(reports.of(node.getName()));
            reports.of(node.getName()).getDisksList().stream()
                    .filter(DiskReport::getUp)
                    .forEach(disk ->
                            disk.getPoolBytesMap().forEach((pool, bytes) -> bytesByPool.merge(pool, bytes, Long::sum)));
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

    private ClusterStatus finish(String leader) {
        Census census = findings.census();
        boolean available = census.isAvailable()
                && map.nodes().values().stream().noneMatch(this::isUnconfirmed)
                && status.getShardsList().stream()
                        .noneMatch(shard -> shard.getLeader().isEmpty());
        boolean writable = available && census.switching() == 0;
        boolean whole = census.degraded() == 0
                && hasAllSeats()
                && status.getNodesList().stream().allMatch(this::isWhole);
        return status.setHealth(!available ? Health.UNAVAILABLE : whole && writable ? Health.OK : Health.DEGRADED)
                .setWritable(writable)
                .setRedundantBytes(findings.redundantBytes(bytesByPool))
                .setManager(leader)
                .setEpoch(map.epoch())
                .addAllProblems(problems.sentences())
                .build();
    }

    private boolean hasAllSeats() {
        return map.managers().size() >= Seats.PER_GROUP
                && map.shards().values().stream().allMatch(shard -> shard.getMembersCount() >= Seats.PER_GROUP);
    }

    /** The map calls the node up, but this leader has not heard the process that its chains count on. */
    private boolean isUnconfirmed(Node node) {
        return node.getUp() && reports.of(node.getName()).getNode().getIncarnation() != node.getIncarnation();
    }

    private boolean isWhole(NodeStatus described) {
        Node node = described.getNode();
        NodeReport report = reports.of(node.getName());
        return node.getUp()
                && !node.getStopping()
                && report.getDamagedFiles() == 0
                && report.getDisksList().stream().noneMatch(DiskReport::getDamaged)
                && described.getDisksList().stream().allMatch(DiskStatus::getUp)
                && node.getSeatsList().stream()
                        .filter(seat ->
                                seat.getGroup() == Seats.MANAGER || map.shards().containsKey(seat.getGroup()))
                        .allMatch(seat -> seat.getState() == Seat.State.VOTING
                                && reports.seat(node, seat.getGroup()).getStamp() > 0);
    }
}
