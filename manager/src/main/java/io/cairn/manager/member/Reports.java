package io.cairn.manager.member;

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
        latest.values().stream()
                .flatMap(report -> report.getDisksList().stream())
                .filter(disk -> disk.getUp() && map.isUp(disk.getId()))
                .forEach(disk -> disks.put(disk.getId(), disk));
        return disks;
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
