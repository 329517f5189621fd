package io.cairn.manager.chain;

import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Member;

/** What a group's entry in the map means for its data. */
public final class GroupHealth {
    private GroupHealth() {}

    public static boolean isWritable(Group group) {
        return group.getActiveVersion() > 0 && group.getActiveVersion() == group.getVersion();
    }

    public static boolean isReadable(Group group) {
        return isWritable(group) || group.getReadOnly();
    }

    /** The serving members that hold all that was acknowledged. */
    public static int copies(Group group) {
        return (int) Lineup.chain(group).stream()
                .map(Member::getDisk)
                .filter(group.getActiveDisksList()::contains)
                .count();
    }
}
