package io.cairn.manager.drain;

import static java.util.stream.Collectors.toSet;

import io.cairn.manager.chain.GroupHealth;
import io.cairn.manager.map.Draft;
import io.cairn.manager.member.Reports;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.DrainNodes;
import io.cairn.protocol.wire.DrainProgress;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.NodeDrain;
import io.cairn.protocol.wire.NodeReport;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Marks nodes as draining, and takes them out of the map once nothing counts on them. Placement and seating do the
 * work in between. The mark is in the map, so a drain outlives the manager's leader and whoever asked for it.
 */
public final class Drains {
    /** For a node to delete what it has handed over. What it keeps beyond that does no harm. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Map<String, Long> unneededSince = new HashMap<>();
    private final Reports reports;

    public Drains(Reports reports) {
        this.reports = reports;
    }

    public void change(Draft draft, DrainNodes request) throws CairnException {
        ClusterMap map = draft.map();
        List<Node> nodes = named(request, map);
        switch (request.getAction()) {
            case WATCH -> {}
            case START ->
                start(draft, nodes.stream().filter(node -> !node.getDraining()).toList());
            case CANCEL ->
                nodes.forEach(
                        node -> draft.put(node.toBuilder().setDraining(false).build()));
            case REMOVE -> remove(draft, nodes);
            case UNRECOGNIZED -> throw new CairnException(ErrorCode.MALFORMED, "the manager does not know this action");
        }
    }

    public DrainProgress progress(DrainNodes request, ClusterMap map) {
        DrainProgress.Builder progress = DrainProgress.newBuilder();
        List<Node> nodes = named(request, map);
        for (Node node : nodes) {
            progress.addNodes(NodeDrain.newBuilder()
                    .setName(node.getName())
                    .setDraining(node.getDraining())
                    .setGroups((int) groupsOn(node, map).count())
                    .setUsedBytes(usedBytes(node))
                    .setSeats(node.getSeatsCount()));
        }
        obstacle(nodes.stream().filter(Node::getDraining).toList(), map).ifPresent(progress::setObstacle);
        return progress.build();
    }

    public void plan(Draft draft, long now) {
        ClusterMap map = draft.map();
        List<Node> unneeded = map.nodes().values().stream()
                .filter(node -> node.getDraining() && node.getSeatsCount() == 0)
                .filter(node -> groupsOn(node, map).findAny().isEmpty())
                .toList();
        unneededSince.keySet().retainAll(unneeded.stream().map(Node::getName).toList());
        for (Node node : unneeded) {
            long since = unneededSince.computeIfAbsent(node.getName(), _ -> now);
            if (!node.getUp() || isEmpty(node) || now - since >= PATIENCE.toNanos()) {
                disksOf(node, map).forEach(draft::removeDisk);
                draft.removeNode(node.getName());
            }
        }
    }

    private void start(Draft draft, List<Node> nodes) throws CairnException {
        if (nodes.isEmpty()) {
            return;
        }
        for (Node node : nodes) {
            if (!node.getUp()) {
                throw new CairnException(
                        ErrorCode.EBUSY,
                        "%s is down. Start it first, or if it is gone for good, run 'cairn node remove %s'."
                                .formatted(node.getName(), node.getName()));
            }
        }
        Departure departure = new Departure(nodes, draft.map());
        Optional<String> objection = departure.lackOfNodes().or(() -> departure.lackOfSpace(reports));
        if (objection.isPresent()) {
            throw new CairnException(ErrorCode.EBUSY, objection.get());
        }
        nodes.forEach(node -> draft.put(node.toBuilder().setDraining(true).build()));
    }

    /** What a node that is down held is out of reach already, so giving it up loses no redundancy. */
    private static void remove(Draft draft, List<Node> nodes) throws CairnException {
        for (Node node : nodes) {
            if (node.getUp()) {
                throw new CairnException(
                        ErrorCode.EBUSY,
                        "%s is running. Run 'cairn node drain %s', which copies its data first."
                                .formatted(node.getName(), node.getName()));
            }
        }
        nodes.forEach(node ->
                draft.put(node.toBuilder().setDraining(true).setOut(true).build()));
    }

    private Optional<String> obstacle(List<Node> draining, ClusterMap map) {
        for (Node node : draining) {
            if (groupsOn(node, map).anyMatch(map::isLost)) {
                return Optional.of(("%s has the last copy of some data. Bring it back, or give that data up with"
                                + " 'cairn fsck --accept-loss'.")
                        .formatted(node.getName()));
            }
            if (groupsOn(node, map).anyMatch(group -> lacksSecondDisk(group, map))) {
                return Optional.of("some data has one copy left, and no node to take a second. Start any others that"
                        + " are down, or add a node.");
            }
        }
        return new Departure(draining.stream().filter(Node::getUp).toList(), map).lackOfNodes();
    }

    /** Such a group cannot become active again, and until it does it counts on the disks that it had. */
    private static boolean lacksSecondDisk(Group group, ClusterMap map) {
        return group.getReadOnly() && GroupHealth.disks(group).filter(map::isUp).count() < 2;
    }

    private boolean isEmpty(Node node) {
        NodeReport report = reports.of(node.getName());
        return report.hasNode()
                && usedBytes(node) == 0
                && report.getSeatsList().stream().allMatch(seat -> seat.getStamp() == 0);
    }

    private long usedBytes(Node node) {
        return reports.of(node.getName()).getDisksList().stream()
                .filter(disk -> disk.getUp() && node.getUp())
                .mapToLong(DiskReport::getUsedBytes)
                .sum();
    }

    private static List<Node> named(DrainNodes request, ClusterMap map) {
        return request.getNodesList().stream()
                .distinct()
                .map(map.nodes()::get)
                .filter(Objects::nonNull)
                .toList();
    }

    private static Stream<Group> groupsOn(Node node, ClusterMap map) {
        Set<Long> disks = disksOf(node, map);
        return map.groups().values().stream()
                .filter(group -> GroupHealth.disks(group).anyMatch(disks::contains));
    }

    private static Set<Long> disksOf(Node node, ClusterMap map) {
        return map.disks().values().stream()
                .filter(disk -> disk.getNode().equals(node.getName()))
                .map(Disk::getId)
                .collect(toSet());
    }
}
