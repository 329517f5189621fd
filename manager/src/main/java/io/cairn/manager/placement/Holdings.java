package io.cairn.manager.placement;

import static java.util.Objects.requireNonNull;

import io.cairn.manager.chain.GroupHealth;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Member;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * How much of each pool is meant to be on each disk. Objects are hashed evenly, so a group's part of its pool is the part
 * of the hashes that it has, and no bytes need counting. A code's positions count as one pool.
 */
final class Holdings {
    /** One disk's part of one pool. */
    static final class Holding {
        final Site site;
        final List<Long> groups = new ArrayList<>();
        double held;

        private Holding(Site site) {
            this.site = site;
        }

        double fill() {
            return fillWith(0);
        }

        double fillWith(double more) {
            return (held + more) / (double) site.weight();
        }

        void add(Group group, double size) {
            groups.add(group.getId());
            held += size;
        }

        void remove(Group group, double size) {
            groups.remove(Long.valueOf(group.getId()));
            held -= size;
        }
    }

    private final Map<Integer, Map<Long, Holding>> byPool = new TreeMap<>();
    private final Topology topology;

    Holdings(ClusterMap map, Topology topology) {
        this.topology = topology;
        for (Group group : map.groups().values()) {
            Map<Long, Holding> pool = ofPool(group);
            double size = sizeOf(group);
            for (Member member : group.getMembersList()) {
                Holding holding = pool.get(member.getDisk());
                if (holding != null && !group.getGuestsList().contains(member.getDisk())) {
                    holding.add(group, size);
                }
            }
        }
    }

    /** For each pool, all disks that may hold anything. */
    List<Collection<Holding>> pools() {
        return byPool.values().stream().map(Map::values).toList();
    }

    Holding of(Group group, Site site) {
        return requireNonNull(ofPool(group).get(site.disk()));
    }

    /** The fill at which every disk has its share of a group's pool. */
    double fairFill(Group group) {
        int pool = GroupId.decode(group.getId()).pool();
        int width = Code.isShard(pool) ? Code.of(pool).width() : GroupHealth.replicas(group, topology.map());
        return width / topology.weight();
    }

    /** Spare replicas come and go, and should push out no others, so together they weigh nothing. */
    double sizeOf(Group group) {
        double size = Math.scalb(1.0, -GroupId.decode(group.getId()).bits());
        return group.getReaders() == 0 ? size : size * GroupHealth.replicas(group, topology.map()) / group.getReaders();
    }

    private Map<Long, Holding> ofPool(Group group) {
        int pool = GroupId.decode(group.getId()).pool();
        return byPool.computeIfAbsent(Code.isShard(pool) ? Code.of(pool).pool() : pool, _ -> {
            Map<Long, Holding> holdings = new LinkedHashMap<>();
            topology.sites().stream()
                    .filter(Site::mayHold)
                    .forEach(site -> holdings.put(site.disk(), new Holding(site)));
            return holdings;
        });
    }
}
