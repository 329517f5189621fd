package io.cairn.manager.chain;

import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.CodedGroup;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.ChainEvent;
import io.cairn.protocol.wire.ChainReport;
import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Member;
import io.cairn.protocol.wire.Node;
import java.util.List;
import java.util.function.LongPredicate;

/**
 * Every change to a group. Each method is given the group's latest state, changes on their way to the log included,
 * and returns an equal group if there is nothing to change. Nodes may see a result only once it is committed.
 *
 * <p>The map says which disks can be used: those that are up, on a node that is up. A disk is down while its node
 * reports it so, or runs without it, and a node is down while {@link Suspicions} shuns it.
 */
public final class Chains {
    private Chains() {}

    /** A group with no members yet. {@link #next} gives it some. */
    public static Group create(GroupId id) {
        return Group.newBuilder().setId(id.encode()).build();
    }

    /**
     * The group as it should be now. Call it after every change to the group, its nodes, its disks or its placement,
     * and again whenever another copy may start.
     *
     * @param wanted the disks that placement picks, head first, with those that are down but not yet out
     * @param mayCopy asked for each disk that would start syncing now; one that is refused stays offline
     */
    public static Group next(Group group, ClusterMap map, List<Long> wanted, LongPredicate mayCopy) {
        return new Lineup(group, map).next(wanted, mayCopy);
    }

    /**
     * The halves that take a group's place in the map, in one epoch. Each is what the group would be in a new version
     * with the same members, so this is safe whatever state the group is in.
     */
    public static List<Group> split(Group group) {
        return GroupId.decode(group.getId()).halves().stream()
                .map(half -> renew(group).toBuilder().setId(half.encode()).build())
                .toList();
    }

    /** The group in a new version with the same members. */
    public static Group renew(Group group) {
        return group.toBuilder().setVersion(group.getVersion() + 1).build();
    }

    /** Takes in one of a report's events. Late and repeated ones change nothing. */
    public static Group after(ChainEvent event, ChainReport report, Group group, ClusterMap map) {
        Member sender = Lineup.member(group, event.getDisk());
        if (sender == null
                || event.getVersion() != group.getVersion()
                || sender.getIncarnation() != report.getIncarnation()) {
            return group;
        }
        boolean serving = sender.getState() == Member.State.SERVING;
        return switch (event.getKind()) {
            case ADOPTED -> serving && !group.getReadOnly() && !GroupHealth.isWritable(group) ? activate(group) : group;
            case CAUGHT_UP ->
                sender.getState() == Member.State.SYNCING
                        ? new Lineup(group, map).with(sender.getDisk(), Member.State.SERVING)
                        : group;
            case UNFIT -> serving ? distrust(group, map, sender.getDisk()) : group;
            case KIND_UNSPECIFIED, UNRECOGNIZED -> group;
        };
    }

    /**
     * Whether a disk has gone back in time. Ask once for each incarnation of its node, in the change that puts the
     * {@link Node#getIncarnation incarnation} in the map, and if so {@link #distrust} the disk in every group.
     *
     * @param witnessed kept durably: the opening counter of the last incarnation, raised by that one's reports
     */
    public static boolean isRolledBack(DiskReport disk, long witnessed) {
        return disk.getOpeningCounter() < witnessed;
    }

    /** Makes a disk resync before it serves again or is anybody's source. */
    public static Group distrust(Group group, ClusterMap map, long disk) {
        if (Lineup.member(group, disk) == null) {
            return group;
        }
        Group distrusted = group.toBuilder()
                .clearActiveDisks()
                .addAllActiveDisks(group.getActiveDisksList().stream()
                        .filter(active -> active != disk)
                        .toList())
                .build();
        return new Lineup(distrusted, map).with(disk, Member.State.OFFLINE);
    }

    /**
     * Starts a {@linkplain ClusterMap#isLost lost} group again, empty, and leaves any other alone. Older copies are
     * discarded, since lost data must read as an error and never as an older version. Only an operator may ask this.
     */
    public static Group acceptLoss(Group group, ClusterMap map) {
        if (!map.isLost(group)) {
            return group;
        }
        return Group.newBuilder()
                .setId(group.getId())
                .setVersion(group.getVersion() + 1)
                .setLostEpoch(map.epoch())
                .setRebuilding(CodedGroup.holdsShards(group))
                .build();
    }

    private static Group activate(Group group) {
        return group.toBuilder()
                .setActiveVersion(group.getVersion())
                .clearActiveDisks()
                .addAllActiveDisks(
                        Lineup.chain(group).stream().map(Member::getDisk).toList())
                .clearLoneReaders()
                .build();
    }
}
