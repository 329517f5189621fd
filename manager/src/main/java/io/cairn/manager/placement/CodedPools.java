package io.cairn.manager.placement;

import io.cairn.manager.chain.Chains;
import io.cairn.manager.map.Draft;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.Pool;

/** The pools of a code's positions, which always have the same groups. */
final class CodedPools {
    private static final int SHARDS_PER_DISK = 32;
    private static final int MIN_GROUPS = 32;

    /** Of all positions together. It keeps a code within 2 MiB of the map. */
    private static final int MAX_GROUPS = 1 << 15;

    private CodedPools() {}

    /** Gives the first position's pool. */
    static Pool add(Draft draft, Code code) {
        int count = Math.min(target(code, draft.map()), GroupCounts.MAX_NEW_GROUPS / code.width());
        for (int position = 0; position < code.width(); position++) {
            draft.put(poolAt(code, position));
            GroupCounts.groups(code.poolAt(position), count).forEach(group -> draft.put(Chains.create(group)));
        }
        return poolAt(code, 0);
    }

    /** How many groups each position should have. */
    static int target(Code code, ClusterMap map) {
        long disks = GroupCounts.disksOf(map);
        return Math.clamp(disks * SHARDS_PER_DISK / code.width(), MIN_GROUPS, MAX_GROUPS / code.width());
    }

    private static Pool poolAt(Code code, int position) {
        return Pool.newBuilder().setId(code.poolAt(position)).setReplicas(1).build();
    }
}
