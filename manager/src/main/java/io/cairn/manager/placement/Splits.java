package io.cairn.manager.placement;

import static java.util.stream.Collectors.toMap;

import io.cairn.manager.chain.Chains;
import io.cairn.manager.chain.GroupHealth;
import io.cairn.manager.map.Draft;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.CodedGroup;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.map.Pools;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Member;
import io.cairn.protocol.wire.Pool;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Splits placement groups as disks are added. A split pauses a group for one activation, so each disk does few at once. */
final class Splits {
    private static final int PER_DISK = 4;

    private final Map<Long, Integer> activationsByDisk = new HashMap<>();

    /** The disks and pools for which every group was last found small enough. */
    private Optional<Size> enoughFor = Optional.empty();

    private record Size(long disks, Set<Integer> pools) {}

    /** Splits some of the groups that are too large, and returns whether any was split or waits its turn. */
    boolean plan(Draft draft) {
        Size size = new Size(
                GroupCounts.disksOf(draft.topology()), draft.topology().pools().keySet());
        if (enoughFor.equals(Optional.of(size))) {
            return false;
        }
        enoughFor = Optional.of(size);
        ClusterMap map = draft.map();
        activationsByDisk.clear();
        map.groups().values().stream().filter(GroupHealth::isActivating).forEach(group -> count(group, 1));
        GroupCounts counts = new GroupCounts(map);
        Map<Integer, Integer> targets = map.pools().values().stream()
                .filter(pool -> pool.getId() == Pools.withReplicas(pool.getReplicas()))
                .collect(toMap(Pool::getId, counts::target));
        boolean isSplitting = false;
        for (Group group : map.groups().values()) {
            int target = targets.getOrDefault(GroupId.decode(group.getId()).pool(), 0);
            if (!isDue(group, target) || !isUndisturbed(group, map)) {
                continue;
            }
            isSplitting |= GroupHealth.isWritable(group) || GroupHealth.isActivating(group);
            if (GroupHealth.isWritable(group) && !draft.isFull() && hasRoomFor(group)) {
                count(group, 2);
                draft.removeGroup(group.getId());
                Chains.split(group).forEach(draft::put);
            }
        }
        splitCoded(draft, map);
        if (draft.isFull()) {
            enoughFor = Optional.empty();
        }
        return isSplitting;
    }

    /** All positions split in one epoch, and only while none is being moved or rebuilt. */
    private void splitCoded(Draft draft, ClusterMap map) {
        Map<Code, Integer> targets = new HashMap<>();
        for (CodedGroup coded : CodedGroup.all(map)) {
            int target = targets.computeIfAbsent(coded.code(), code -> CodedPools.target(code, map));
            if (!draft.isFull()
                    && coded.positions().stream()
                            .allMatch(group -> isDue(group, target)
                                    && CodedGroup.isWhole(group)
                                    && GroupHealth.isWritable(group)
                                    && isUndisturbed(group, map)
                                    && hasRoomFor(group))) {
                for (Group group : coded.positions()) {
                    count(group, 2);
                    draft.removeGroup(group.getId());
                    Chains.split(group).forEach(draft::put);
                }
            }
        }
    }

    /** If so, the next pass has to look again. */
    private boolean isDue(Group group, int target) {
        boolean due = GroupCounts.isTooLarge(group.getId(), target);
        if (due) {
            enoughFor = Optional.empty();
        }
        return due;
    }

    /** A split would be safe anyway, but a member that is away or being filled would have more to catch up on. */
    private static boolean isUndisturbed(Group group, ClusterMap map) {
        return !group.getReadOnly()
                && group.getMembersList().stream()
                        .allMatch(member -> member.getState() != Member.State.SYNCING && map.isUp(member.getDisk()));
    }

    private boolean hasRoomFor(Group group) {
        return serving(group).allMatch(disk -> activationsByDisk.getOrDefault(disk, 0) < 2 * PER_DISK);
    }

    private void count(Group group, int activations) {
        serving(group).forEach(disk -> activationsByDisk.merge(disk, activations, Integer::sum));
    }

    private static Stream<Long> serving(Group group) {
        return group.getMembersList().stream()
                .filter(member -> member.getState() == Member.State.SERVING)
                .map(Member::getDisk);
    }
}
