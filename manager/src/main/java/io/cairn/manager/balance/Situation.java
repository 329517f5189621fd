package io.cairn.manager.balance;

import io.cairn.manager.member.Reports;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.Node;
import java.time.Duration;
import java.util.stream.Stream;

/** What tactics go by, at one look. Times are monotonic nanoseconds. */
public record Situation(ClusterMap map, Reports reports, Loads loads, Streaks streaks, long now) {
    public double threshold() {
        return loads.threshold();
    }

    /** Whether a condition has held at every look for so long. A look that does not ask for the key ends its streak. */
    public boolean lasts(Object key, boolean condition, Duration duration) {
        return condition && now - streaks.since(key, now) >= duration.toNanos();
    }

    /** The nodes that can be given work. */
    Stream<Node> ableNodes() {
        return map.nodes().values().stream().filter(this::isAble);
    }

    boolean isAble(Node node) {
        return node.getUp() && !node.getStopping() && !node.getDraining() && loads.knows(node.getName());
    }

    Stream<DiskReport> disksOf(String node) {
        return reports.of(node).getDisksList().stream().filter(DiskReport::getUp);
    }
}
