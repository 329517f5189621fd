package io.cairn.manager.restore;

import io.cairn.protocol.layout.Code;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.DiskInventory;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.LogPosition;
import io.cairn.protocol.wire.Member;
import io.cairn.protocol.wire.ReplicaState;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The placement groups as the disks have them, since they may have moved, split or been made after the backup. A disk
 * adopts a chain version only with all that was acknowledged before, so those with the newest version can be trusted.
 */
final class RestoredGroups {
    /** The others will adopt the first one's log, so that is the copy to ask what the objects are like. */
    private static final Comparator<Copy> FURTHEST_FIRST = Comparator.comparing(
            copy -> copy.state().getPosition(),
            Comparator.comparingLong(LogPosition::getVersion)
                    .thenComparingLong(LogPosition::getSequence)
                    .reversed());

    private record Copy(long disk, ReplicaState state) {
        boolean isExact() {
            return !state.getPartial() && !state.hasHorizon();
        }
    }

    private final Map<GroupId, List<Copy>> copies = new HashMap<>();
    /** Those that the backup or some disk has a part of as a group of its own. */
    private final Set<GroupId> split = new HashSet<>();

    private final List<Group> groups = new ArrayList<>();
    private final Set<Long> rebuilding;
    private final ClusterMap backup;
    private final long epoch;

    private RestoredGroups(ClusterMap backup, List<Long> rebuilding, long epoch) {
        this.rebuilding = Set.copyOf(rebuilding);
        this.backup = backup;
        this.epoch = epoch;
    }

    /** Their version is the epoch, which is past every version that any disk has seen. */
    static List<Group> of(ClusterMap backup, List<DiskInventory> disks, List<Long> rebuilding, long epoch) {
        RestoredGroups restored = new RestoredGroups(backup, rebuilding, epoch);
        for (DiskInventory disk : disks) {
            disk.getGroupsMap()
                    .forEach((id, state) -> restored.copies
                            .computeIfAbsent(GroupId.decode(id), _ -> new ArrayList<>())
                            .add(new Copy(disk.getId(), state)));
        }
        Set<GroupId> known = new HashSet<>(restored.copies.keySet());
        backup.groups().keySet().forEach(id -> known.add(GroupId.decode(id)));
        known.addAll(known.stream().flatMap(RestoredGroups::siblings).toList());
        for (GroupId id : known) {
            for (int bits = 0; bits < id.bits(); bits++) {
                restored.split.add(GroupId.containing(id.pool(), bits, id.firstHash()));
            }
        }
        known.stream()
                .map(GroupId::pool)
                .distinct()
                .sorted()
                .forEach(pool -> restored.descend(new GroupId(pool, 0, 0), List.of(), 0));
        return restored.groups;
    }

    /** All positions of a code must have the same groups, also those whose disks are missing or missed a split. */
    private static Stream<GroupId> siblings(GroupId id) {
        Code code = Code.of(id.pool());
        return IntStream.range(0, Code.isShard(id.pool()) ? code.width() : 0)
                .mapToObj(position -> new GroupId(code.poolAt(position), id.bits(), id.prefix()));
    }

    /**
     * @param inherited copies of the groups that this was part of, which their disks will split
     * @param oldest the version that was active at the backup; an older copy lacks what the backup's files had
     */
    private void descend(GroupId id, List<Copy> inherited, long oldest) {
        List<Copy> held = Stream.concat(inherited.stream(), copies.getOrDefault(id, List.of()).stream())
                .toList();
        long floor = Math.max(
                oldest,
                backup.groups()
                        .getOrDefault(id.encode(), Group.getDefaultInstance())
                        .getActiveVersion());
        if (split.contains(id)) {
            id.halves().forEach(half -> descend(half, held, floor));
        } else {
            groups.add(restore(id, held, floor));
        }
    }

    private Group restore(GroupId id, List<Copy> held, long floor) {
        Group.Builder group = Group.newBuilder().setId(id.encode()).setVersion(epoch);
        long active = held.stream()
                .mapToLong(copy -> copy.state().getAdoptedVersion())
                .reduce(floor, Math::max);
        if (active == 0) {
            return group.setLostEpoch(epoch - 1)
                    .setRebuilding(Code.isShard(id.pool()))
                    .build();
        }
        // A disk that left the chain after its last mutation has the same log under an older version.
        Set<LogPosition> current = held.stream()
                .filter(copy -> copy.isExact() && copy.state().getAdoptedVersion() == active)
                .map(copy -> copy.state().getPosition())
                .collect(Collectors.toSet());
        held.stream()
                .filter(copy -> copy.isExact() && current.contains(copy.state().getPosition()))
                .sorted(FURTHEST_FIRST)
                .map(Copy::disk)
                .distinct()
                .forEach(disk -> group.addActiveDisks(disk)
                        .addMembers(Member.newBuilder().setDisk(disk)));
        return group.setActiveVersion(active).setRebuilding(wasRebuilding(id)).build();
    }

    private boolean wasRebuilding(GroupId id) {
        return IntStream.rangeClosed(0, id.bits())
                .anyMatch(bits -> rebuilding.contains(
                        GroupId.containing(id.pool(), bits, id.firstHash()).encode()));
    }
}
