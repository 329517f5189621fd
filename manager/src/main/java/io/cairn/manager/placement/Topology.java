package io.cairn.manager.placement;

import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.Crush;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.Group;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The disks of one map, with their nodes and racks. */
final class Topology {
    private final Map<Long, Site> sites = new LinkedHashMap<>();
    private final Map<String, Set<String>> upHostsByRack = new HashMap<>();
    private final ClusterMap map;
    private double weight;
    private @Nullable Crush crush;

    Topology(ClusterMap map) {
        this.map = map;
        for (Disk disk : map.disks().values()) {
            Site site = Site.of(disk, map);
            sites.put(disk.getId(), site);
            weight += (double) site.weight();
            if (site.mayHold()) {
                Set<String> hosts = upHostsByRack.computeIfAbsent(site.rack(), _ -> new HashSet<>());
                if (site.up()) {
                    hosts.add(site.node());
                }
            }
        }
    }

    /** This one, if the map has the very same nodes, disks and pools. */
    @SuppressWarnings("ReferenceEquality") // A map shares the parts that have not changed with the one before.
    Topology under(ClusterMap newer) {
        return newer.nodes() == map.nodes() && newer.disks() == map.disks() && newer.pools() == map.pools()
                ? this
                : new Topology(newer);
    }

    /** Its groups may be out of date. */
    ClusterMap map() {
        return map;
    }

    @Nullable
    Site site(long disk) {
        return sites.get(disk);
    }

    Collection<Site> sites() {
        return sites.values();
    }

    double weight() {
        return weight;
    }

    /** Those that have a disk which may hold anything. */
    Set<String> racks() {
        return upHostsByRack.keySet();
    }

    int upHostsIn(String rack) {
        return upHostsByRack.getOrDefault(rack, Set.of()).size();
    }

    Crush.Draw draw(Group group) {
        if (crush == null) {
            crush = new Crush(map);
        }
        return crush.draw(GroupId.decode(group.getId()).draw());
    }
}
