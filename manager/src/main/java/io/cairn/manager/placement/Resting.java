package io.cairn.manager.placement;

import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.Roles;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Member;
import io.cairn.protocol.wire.Role;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The groups that are known to need nothing, until they or their disks change. A pass looks only at the others. */
final class Resting {
    private final Map<Long, Group> groups = new HashMap<>();
    private Topology topology = new Topology(ClusterMap.EMPTY);

    /** Takes in the map's nodes and disks. */
    @SuppressWarnings("ReferenceEquality") // It is the same object if nothing has changed.
    Topology follow(ClusterMap map) {
        Topology earlier = topology;
        topology = earlier.under(map);
        if (topology == earlier) {
            return topology;
        }
        Set<Long> changed = new HashSet<>();
        // Chains follow other rules while there is only one node.
        boolean allChanged =
                !topology.racks().equals(earlier.racks()) || storageNodes(map) != storageNodes(earlier.map());
        for (Site old : earlier.sites()) {
            Site site = topology.site(old.disk());
            if (!old.equals(site)) {
                changed.add(old.disk());
                allChanged |= site != null
                        && !(site.node().equals(old.node()) && site.rack().equals(old.rack()));
            }
        }
        if (allChanged) {
            groups.clear();
        } else if (!changed.isEmpty()) {
            groups.values().removeIf(group -> hasAny(group, changed));
        }
        return topology;
    }

    @SuppressWarnings("ReferenceEquality") // A group that has not changed is the same object in the next map.
    List<Group> others(ClusterMap map) {
        List<Group> others = new ArrayList<>();
        for (Group group : map.groups().values()) {
            if (groups.get(group.getId()) != group) {
                others.add(group);
            }
        }
        if (groups.size() > 2 * map.groups().size()) {
            groups.keySet().retainAll(map.groups().keySet());
        }
        return others;
    }

    void add(Group group) {
        groups.put(group.getId(), group);
    }

    private static boolean hasAny(Group group, Set<Long> disks) {
        for (Member member : group.getMembersList()) {
            if (disks.contains(member.getDisk())) {
                return true;
            }
        }
        return false;
    }

    private static long storageNodes(ClusterMap map) {
        return map.nodes().values().stream()
                .filter(node -> Roles.has(node, Role.STORAGE))
                .limit(2)
                .count();
    }
}
