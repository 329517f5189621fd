package io.cairn.manager.placement;

import io.cairn.manager.chain.Chains;
import io.cairn.manager.map.Draft;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.CodedGroup;
import io.cairn.protocol.wire.Group;
import java.util.List;
import java.util.function.Function;

/** A position of a coded group has no replica to be copied from. It starts again empty, and a node then decodes its shards. */
public final class Rebuilds {
    private Rebuilds() {}

    /** Takes in a node's word that a group has its shards back. A late one changes nothing. */
    public static void finish(Draft draft, Group rebuilt) {
        Group group = draft.group(rebuilt.getId());
        if (group != null && group.getLostEpoch() == rebuilt.getLostEpoch()) {
            draft.put(group.toBuilder().clearRebuilding().build());
        }
    }

    /** Starting again gives up the old disk for good, so it waits until the other positions are enough and a disk is ready. */
    static void plan(Draft draft, Function<Group, List<Long>> wanted) {
        if (draft.topology().pools().keySet().stream().noneMatch(Code::isShard)) {
            return;
        }
        ClusterMap map = draft.map();
        for (CodedGroup coded : CodedGroup.all(map)) {
            if (draft.isFull()) {
                return;
            }
            // That takes an administrator who has accepted the loss of them all.
            boolean hasNoSource = coded.positions().stream().allMatch(Group::getRebuilding);
            for (Group group : coded.positions()) {
                if (hasNoSource) {
                    finish(draft, group);
                } else if (map.isLost(group)
                        && coded.margin() >= 0
                        && wanted.apply(group).stream().anyMatch(map::isUp)) {
                    draft.put(Chains.acceptLoss(group, map));
                }
            }
        }
    }
}
