package io.cairn.manager.status;

import static java.util.Objects.requireNonNull;

import io.cairn.manager.chain.GroupHealth;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Member;
import java.util.List;
import java.util.function.Predicate;

/**
 * The placement groups, counted by how they fare.
 *
 * @param lost no current copy is left on any disk that is still counted on
 * @param unreadable not lost, but no copy serves
 * @param readOnly too few copies serve to take writes
 * @param oneCopy a single disk serves them, though their pool asks for more
 * @param degraded fewer copies than the pool asks for, for whatever reason
 * @param copying a further copy is being made now
 */
record Census(int groups, List<Long> lost, int unreadable, int readOnly, int oneCopy, int degraded, int copying) {
    static Census of(ClusterMap map) {
        List<Long> lost = map.groups().values().stream()
                .filter(group -> map.isLost(group))
                .map(Group::getId)
                .toList();
        return new Census(
                map.groups().size(),
                lost,
                count(map, group -> !GroupHealth.isReadable(group) && !map.isLost(group)),
                count(map, Group::getReadOnly),
                count(map, group -> GroupHealth.copies(group) == 1 && replicas(group, map) > 1),
                count(map, group -> GroupHealth.copies(group) < replicas(group, map)),
                count(map, Census::isCopying));
    }

    boolean isWritable() {
        return groups > 0 && lost.isEmpty() && unreadable == 0 && readOnly == 0;
    }

    private static int replicas(Group group, ClusterMap map) {
        return requireNonNull(map.pools().get(GroupId.decode(group.getId()).pool()))
                .getReplicas();
    }

    private static boolean isCopying(Group group) {
        return group.getMembersList().stream().anyMatch(member -> member.getState() == Member.State.SYNCING);
    }

    private static int count(ClusterMap map, Predicate<Group> test) {
        return (int) map.groups().values().stream().filter(test).count();
    }
}
