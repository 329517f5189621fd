package io.cairn.manager.status;

import io.cairn.manager.chain.GroupHealth;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.CodedGroup;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.map.Pools;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Member;
import io.cairn.protocol.wire.Node;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The placement groups, counted by how they fare.
 *
 * @param lost no current copy is left on any disk that is still counted on
 * @param lostWithData those of them that are not vacant
 * @param unreadable not lost, but no copy serves
 * @param vacant out of reach, but known to have held nothing. They do not count as unreadable.
 * @param switching between two chains for a moment, with no disk failed. They do not count as unreadable.
 * @param readOnly too few copies serve to take writes
 * @param oneCopy a single disk serves them, though their pool asks for more
 * @param degraded fewer copies than the pool asks for, for whatever reason
 * @param copying a further copy is being made now
 * @param moving they have their copies, and are on their way to other disks
 */
record Census(
        int groups,
        List<Long> lost,
        int lostWithData,
        int unreadable,
        int vacant,
        int switching,
        int readOnly,
        int oneCopy,
        int degraded,
        int copying,
        int moving) {
    static Census of(ClusterMap map) {
        List<Group> troubled = map.groups().values().stream()
                .filter(group -> !isSound(group, map))
                .toList();
        List<Long> lost = troubled.stream()
                .filter(group -> isLost(group, map))
                .map(Group::getId)
                .toList();
        return new Census(
                map.groups().size(),
                lost,
                count(troubled, group -> isLost(group, map) && !isVacant(group, map)),
                count(
                        troubled,
                        group -> !isReadable(group, map)
                                && !isLost(group, map)
                                && !isVacant(group, map)
                                && !isSwitching(group, map)),
                count(troubled, group -> isVacant(group, map)),
                count(troubled, group -> isSwitching(group, map)),
                count(troubled, Group::getReadOnly),
                count(troubled, group -> GroupHealth.copies(group) == 1 && GroupHealth.replicas(group, map) > 1),
                count(troubled, group -> GroupHealth.lacksCopies(group, map) || group.getRebuilding()),
                count(troubled, Census::isCopying),
                count(troubled, group -> GroupHealth.isMoving(group, map) && !GroupHealth.lacksCopies(group, map)));
    }

    /** Whether all data can be read and written, after a pause of milliseconds at the worst. */
    boolean isAvailable() {
        return groups > 0 && lostWithData == 0 && unreadable == 0 && readOnly == 0;
    }

    /** Nearly all groups are, and count for nothing but their number. */
    private static boolean isSound(Group group, ClusterMap map) {
        int members = group.getMembersCount();
        return GroupHealth.isWritable(group)
                && !group.getRebuilding()
                && members == GroupHealth.replicas(group, map)
                && members == GroupHealth.copies(group);
    }

    /** A pool is never removed, so one with a single replica would otherwise make every failure an outage for good. */
    private static boolean isVacant(Group group, ClusterMap map) {
        return GroupId.decode(group.getId()).pool() == Pools.withReplicas(1)
                && GroupHealth.disks(group).noneMatch(map::isUp)
                && GroupHealth.disks(group)
                        .mapToObj(map.disks()::get)
                        .allMatch(disk -> disk != null && !disk.getSoleCopies());
    }

    private static boolean isSwitching(Group group, ClusterMap map) {
        return GroupHealth.isActivating(group)
                && group.getActiveVersion() > 0
                && group.getActiveDisksList().stream().allMatch(disk -> map.isUp(disk) || isStopping(map.nodeOf(disk)));
    }

    private static boolean isStopping(@Nullable Node node) {
        return node != null && node.getStopping();
    }

    /** A position of a coded group is lost only if the others cannot make up for it. */
    private static boolean isLost(Group group, ClusterMap map) {
        return map.isLost(group)
                && (!CodedGroup.holdsShards(group) || codedGroupOf(group, map).isLost(map));
    }

    private static boolean isReadable(Group group, ClusterMap map) {
        return (GroupHealth.isReadable(group) && !group.getRebuilding())
                || (CodedGroup.holdsShards(group) && codedGroupOf(group, map).margin() >= 0);
    }

    private static CodedGroup codedGroupOf(Group group, ClusterMap map) {
        return CodedGroup.of(map, GroupId.decode(group.getId()));
    }

    private static boolean isCopying(Group group) {
        return group.getRebuilding()
                || group.getMembersList().stream().anyMatch(member -> member.getState() == Member.State.SYNCING);
    }

    private static int count(List<Group> groups, Predicate<Group> test) {
        return (int) groups.stream().filter(test).count();
    }
}
