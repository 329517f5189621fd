package io.cairn.protocol.map;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.wire.ErrorCode;

/** Names the pool for each replica count, so that a shard can tell it without the map. */
public final class Pools {
    public static final int MAX_REPLICAS = 10;

    /** But for the default one, a replicated pool's id is its count above this. */
    private static final int REPLICATED = 100;

    private Pools() {}

    /** Refuses a count that no cluster can meet with {@code EINVAL}. */
    public static void checkReplicas(int replicas) throws CairnException {
        if (replicas < 1 || replicas > MAX_REPLICAS) {
            throw new CairnException(
                    ErrorCode.EINVAL,
                    "the replica count must be from 1 to " + MAX_REPLICAS + ", not "
                            + Integer.toUnsignedString(replicas));
        }
    }

    public static int withReplicas(int replicas) {
        return replicas == Defaults.REPLICAS ? Defaults.POOL : REPLICATED + replicas;
    }

    public static int replicasOf(int pool) {
        return pool == Defaults.POOL ? Defaults.REPLICAS : pool - REPLICATED;
    }

    /** How many disks a replicated or coded pool can lose. */
    public static int toleranceOf(int pool) {
        return Code.isCoded(pool) ? Code.of(pool).parity() : replicasOf(pool) - 1;
    }

    /** Whether a cluster could have this pool. */
    public static boolean isValid(int pool) {
        int replicas = replicasOf(pool);
        return replicas >= 1 && replicas <= MAX_REPLICAS && withReplicas(replicas) == pool;
    }
}
