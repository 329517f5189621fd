package io.cairn.manager.chain;

import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Member;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** What a group's entry in the map means for its data. */
public final class GroupHealth {
    private GroupHealth() {}

    public static boolean isWritable(Group group) {
        return group.getActiveVersion() > 0 && group.getActiveVersion() == group.getVersion();
    }

    public static boolean isReadable(Group group) {
        return isWritable(group) || group.getReadOnly();
    }

    /** Whether the group has a chain that is not active yet. */
    public static boolean isActivating(Group group) {
        return !isReadable(group) && !Lineup.chain(group).isEmpty();
    }

    public static boolean lacksCopies(Group group, ClusterMap map) {
        return copies(group) < replicas(group, map);
    }

    /** The copies that the group's pool asks for. */
    public static int replicas(Group group, ClusterMap map) {
        return Objects.requireNonNull(
                        map.pools().get(GroupId.decode(group.getId()).pool()))
                .getReplicas();
    }

    /** Whether a group has a disk beyond those that its pool and its readers ask for: one that it is moving to, or away from. */
    public static boolean isMoving(Group group, ClusterMap map) {
        int members = group.getMembersCount();
        return members > replicas(group, map) && members > Math.min(group.getReaders(), copies(group));
    }

    /** The disks that the group has any use for. */
    public static LongStream disks(Group group) {
        return Stream.of(
                        group.getMembersList().stream().map(Member::getDisk).toList(),
                        group.getActiveDisksList(),
                        group.getLoneReadersList())
                .flatMap(List::stream)
                .mapToLong(Long::longValue)
                .distinct();
    }

    /** The serving members that hold all that was acknowledged. */
    public static int copies(Group group) {
        int copies = 0;
        for (Member member : group.getMembersList()) {
            if (member.getState() == Member.State.SERVING
                    && group.getActiveDisksList().contains(member.getDisk())) {
                copies++;
            }
        }
        return copies;
    }
}
