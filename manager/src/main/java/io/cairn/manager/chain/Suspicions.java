package io.cairn.manager.chain;

import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.ChainReport;
import io.cairn.protocol.wire.Node;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;

/**
 * Decides whom to believe when nodes say that they cannot reach one another. A complaint shows only that a link is
 * broken, not at which end, so this picks few nodes that together account for all broken links. A wrong pick costs
 * time and never data. It lives in the leader's memory, and a new leader starts with an empty one.
 */
public final class Suspicions {
    private static final long FRESH_NANOS = TimeUnit.MILLISECONDS.toNanos(1500);

    private record Heard(long at, long incarnation, Map<String, Long> suspects) {}

    private record Complaint(String by, String about) {
        boolean involves(String node) {
            return by.equals(node) || about.equals(node);
        }
    }

    private final Map<String, Heard> latest = new TreeMap<>();

    /** Takes in every report, also from nodes that are down. Times are monotonic nanoseconds. */
    public void hear(ChainReport report, long now) {
        latest.put(report.getNode(), new Heard(now, report.getIncarnation(), report.getSuspectsMap()));
    }

    /** The nodes to keep down for now, even if the manager itself hears them. */
    public Set<String> shunned(ClusterMap map, long now) {
        latest.values().removeIf(heard -> now - heard.at() > FRESH_NANOS);
        List<Complaint> open = complaints(map);
        // First one that the manager does not hear either. Ties go against one that is already down, so that the
        // choice does not swing, and then against the accused.
        Comparator<String> blame = Comparator.<String, Boolean>comparing(node -> !latest.containsKey(node))
                .thenComparingLong(
                        node -> open.stream().filter(c -> c.involves(node)).count())
                .thenComparing(node -> !map.nodes()
                        .getOrDefault(node, Node.getDefaultInstance())
                        .getUp())
                .thenComparingLong(node ->
                        open.stream().filter(c -> c.about().equals(node)).count());
        Set<String> shunned = new TreeSet<>();
        while (!open.isEmpty()) {
            Set<String> involved = new TreeSet<>();
            open.forEach(complaint -> Collections.addAll(involved, complaint.by(), complaint.about()));
            String worst = Collections.max(involved, blame);
            shunned.add(worst);
            open.removeIf(complaint -> complaint.involves(worst));
        }
        return shunned;
    }

    private List<Complaint> complaints(ClusterMap map) {
        List<Complaint> complaints = new ArrayList<>();
        latest.forEach((by, heard) -> heard.suspects().forEach((about, incarnation) -> {
            if (isCurrent(map, by, heard.incarnation()) && isCurrent(map, about, incarnation)) {
                complaints.add(new Complaint(by, about));
            }
        }));
        return complaints;
    }

    private static boolean isCurrent(ClusterMap map, String name, long incarnation) {
        Node node = map.nodes().get(name);
        return node != null && node.getIncarnation() == incarnation;
    }
}
