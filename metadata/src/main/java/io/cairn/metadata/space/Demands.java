package io.cairn.metadata.space;

import io.cairn.metadata.state.Inode;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What one transaction asks of each quota that it touches. */
public final class Demands {
    /** A directory with a quota, as it was before the transaction, and what that adds to its tree. */
    record Demand(Inode directory, Load load) {}

    final Map<Long, Demand> byQuota = new LinkedHashMap<>();

    /** How much any totals could lack before the transaction; null if they were all exact. */
    @Nullable
    Load doubt;

    boolean hasCharged;

    /** How many shards the changes that it passes on have come through. */
    int hops;

    /** Whether the transaction, which may yet be dropped, has changed the rules of some directory. */
    boolean hasReshaped;
}
