package io.cairn.metadata.capability;

import java.util.HashMap;
import java.util.Map;

/** What the leader remembers of one session. {@link Leases} and {@link Interests} keep it. */
final class Holder {
    final long session;
    final Recalls recalls;

    /** By inode. */
    final Map<Long, Interests.Held> interests = new HashMap<>();

    /** 0 if it has none from this leader. */
    long lease;

    /** Whether the client's latest renewal named the lease. Nothing is granted otherwise. */
    boolean confirmed;

    /** Whether none has yet. Its interests are then left over from an earlier lease. */
    boolean leaseIsNew;

    /** The client may trust its cache until then. */
    long leaseEnd;

    long polledAt;

    Holder(long session, Recalls recalls, long now) {
        this.session = session;
        this.recalls = recalls;
        this.leaseEnd = now;
        this.polledAt = now;
    }
}
