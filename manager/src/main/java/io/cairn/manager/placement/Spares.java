package io.cairn.manager.placement;

import static java.util.Objects.requireNonNull;

import io.cairn.manager.chain.Chains;
import io.cairn.manager.chain.GroupHealth;
import io.cairn.manager.map.Draft;
import io.cairn.protocol.map.Crush;
import io.cairn.protocol.wire.Group;
import java.util.Collections;
import java.util.function.LongPredicate;
import java.util.function.LongToDoubleFunction;

/** Changes how many replicas share the reads of a hot group. */
public final class Spares {
    private Spares() {}

    /** The new version has clients fetch the map, and so learn of it. */
    public static void spreadReads(Draft draft, long id) {
        Group group = requireNonNull(draft.group(id));
        draft.put(Chains.renew(group).toBuilder()
                .setReaders(GroupHealth.replicas(group, draft.topology()))
                .build());
    }

    /** Adds up to so many replicas, on disks that pass the test. */
    public static void add(Draft draft, long id, int count, LongPredicate suits) {
        Topology topology = new Topology(draft.topology());
        Homes homes = new Homes(requireNonNull(draft.group(id)), draft, topology);
        Crush.Draw draw = topology.draw(homes.group());
        for (int added = 0; added < count; added++) {
            draw.next(homes.all().stream().map(Site::disk).toList(), disk -> suits.test(disk) ? 0 : Crush.NEVER)
                    .ifPresent(disk -> homes.add(requireNonNull(topology.site(disk))));
        }
        int replicas = GroupHealth.replicas(homes.group(), topology.map());
        draft.put(homes.toGroup().toBuilder()
                .setReaders(Math.max(replicas, homes.all().size()))
                .build());
    }

    /** Drops the replica on the fullest disk that the group's racks can do without. With none to spare, it is hot no more. */
    public static void drop(Draft draft, long id, LongToDoubleFunction fullness) {
        Group group = requireNonNull(draft.group(id));
        int replicas = GroupHealth.replicas(group, draft.topology());
        if (group.getReaders() <= replicas) {
            draft.put(group.toBuilder().clearReaders().build());
            return;
        }
        Homes homes = new Homes(group, draft, new Topology(draft.topology()));
        if (homes.lacking() <= 0) {
            long racks = homes.all().stream().map(Site::rack).distinct().count();
            homes.host(Collections.max(
                    homes.all(),
                    homes.byLoss()
                            .thenComparing(site -> racks > replicas || homes.inRack(site.rack()) > 1)
                            .thenComparingDouble(site -> fullness.applyAsDouble(site.disk()))));
        }
        draft.put(homes.toGroup().toBuilder().setReaders(group.getReaders() - 1).build());
    }
}
