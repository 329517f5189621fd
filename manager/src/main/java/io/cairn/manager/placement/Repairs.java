package io.cairn.manager.placement;

import static java.util.Comparator.comparingLong;

import io.cairn.manager.chain.Chains;
import io.cairn.manager.chain.GroupHealth;
import io.cairn.manager.map.Draft;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Member;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongFunction;

/**
 * Moves every group toward its wanted disks. Each disk takes in only a few copies at a time, and those places go first
 * to groups with the fewest copies, and among those to the ones that a client waits for.
 */
public final class Repairs {
    static final int COPIES_PER_DISK = 4;
    private static final Duration BOOST = Duration.ofSeconds(30);

    private final WantedDisks wantedDisks = new WantedDisks();
    private final Map<Long, Long> awaitedAt = new HashMap<>();

    /** Notes that a client waits for a group, which must exist. */
    public void boost(long group, long now) {
        awaitedAt.put(group, now);
    }

    /** One pass, which starts at most one copy of each group. Repeat it until it changes nothing. */
    public void plan(Draft draft, long now) {
        awaitedAt.values().removeIf(at -> now - at > BOOST.toNanos());
        ClusterMap before = draft.map();
        LongFunction<List<Long>> wanted = wantedDisks.under(before);
        // Members that have failed must be out of the chains before copies can be counted.
        before.groups()
                .values()
                .forEach(group -> draft.put(Chains.next(group, before, wanted.apply(group.getId()), _ -> false)));

        ClusterMap map = draft.map();
        Places places = new Places(map);
        map.groups().values().stream()
                .sorted(comparingLong(Repairs::copiesInSight).thenComparing(group -> !isAwaited(group)))
                .forEach(group -> draft.put(Chains.next(
                        group,
                        map,
                        wanted.apply(group.getId()),
                        disk -> places.claim(group.getId(), disk, copiesInSight(group) < 2))));
    }

    private boolean isAwaited(Group group) {
        return awaitedAt.containsKey(group.getId()) && !GroupHealth.isWritable(group);
    }

    /** Those that serve, and those being made. */
    private static long copiesInSight(Group group) {
        return group.getMembersList().stream()
                .filter(member -> member.getState() != Member.State.OFFLINE)
                .count();
    }

    /** The room for further copies, during one pass. */
    private static final class Places {
        private final Map<Long, Integer> takenByDisk = new HashMap<>();
        private final Set<Long> started = new HashSet<>();
        private boolean urgentWaits;

        Places(ClusterMap map) {
            map.groups().values().stream()
                    .flatMap(group -> group.getMembersList().stream())
                    .filter(member -> member.getState() == Member.State.SYNCING)
                    .forEach(member -> takenByDisk.merge(member.getDisk(), 1, Integer::sum));
        }

        /** While an urgent copy waits no other starts, even on an idle disk, as it would share the same sources. */
        boolean claim(long group, long disk, boolean urgent) {
            if (started.contains(group) || (urgentWaits && !urgent)) {
                return false;
            }
            if (takenByDisk.getOrDefault(disk, 0) >= COPIES_PER_DISK) {
                urgentWaits |= urgent;
                return false;
            }
            takenByDisk.merge(disk, 1, Integer::sum);
            return started.add(group);
        }
    }
}
