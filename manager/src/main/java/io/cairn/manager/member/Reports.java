package io.cairn.manager.member;

import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.NodeReport;
import io.cairn.protocol.wire.SeatReport;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The last that the leader has heard from each node. It is never stored: nodes repeat it all within a second. */
public final class Reports {
    private final Map<String, NodeReport> latest = new HashMap<>();

    public void put(NodeReport report) {
        latest.put(report.getNode().getName(), report);
    }

    /** An empty report if there has been none. */
    public NodeReport of(String node) {
        return latest.getOrDefault(node, NodeReport.getDefaultInstance());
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
