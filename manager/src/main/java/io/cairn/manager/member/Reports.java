package io.cairn.manager.member;

import static java.util.Objects.requireNonNull;

import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.NodeReport;
import io.cairn.protocol.wire.SeatReport;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The last that the leader has heard from each node. It is never stored: nodes repeat it all within a second. */
public final class Reports {
    private final Map<String, NodeReport> latest = new HashMap<>();

    /** Whether the report says anything new of the node's seats, other than how busy they are. */
    public boolean changesSeats(NodeReport report) {
        return !seatsIn(report).equals(seatsIn(of(report.getNode().getName())));
    }

    private static List<SeatReport> seatsIn(NodeReport report) {
        return report.getSeatsList().stream()
                .map(seat -> seat.toBuilder().clearBusy().clearLoad().build())
                .toList();
    }

    /** In steps of a quarter, so that a small difference does not outweigh what is compared next. */
    public int coarseLoad(Node node) {
        return (int) (4 * of(node.getName()).getLoad());
    }

    public void forgetDeparted(ClusterMap map) {
        latest.keySet().retainAll(map.nodes().keySet());
    }

    public void put(NodeReport report) {
        latest.put(report.getNode().getName(), report);
    }

    /** An empty report if there has been none. */
    public NodeReport of(String node) {
        return latest.getOrDefault(node, NodeReport.getDefaultInstance());
    }

    /** The disks that are up, as their nodes last described them, by id. */
    public Map<Long, DiskReport> workingDisks(ClusterMap map) {
        Map<Long, DiskReport> disks = new HashMap<>();
        latest.forEach((node, report) -> report.getDisksList().stream()
                .filter(disk -> disk.getUp() && isUpOn(node, disk.getId(), map))
                .forEach(disk -> disks.put(disk.getId(), disk)));
        return disks;
    }

    /** The last report of a node that is down still names the disks that have since been put in another. */
    private static boolean isUpOn(String node, long disk, ClusterMap map) {
        return map.isUp(disk) && requireNonNull(map.disks().get(disk)).getNode().equals(node);
    }

    public SeatReport seat(Node node, int group) {
        return of(node.getName()).getSeatsList().stream()
                .filter(seat -> seat.getGroup() == group)
                .findAny()
                .orElse(SeatReport.getDefaultInstance());
    }

    /** The node that is up and says that it leads the group. */
    public Optional<Node> leader(ClusterMap map, int group) {
        return Seats.holders(map.nodes().values(), group).stream()
                .filter(node -> node.getUp() && seat(node, group).getLeads())
                .findAny();
    }
}
