package io.cairn.metadata.capability;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.SequencedMap;

/** Which inodes were shared in the last second. Granting those would only lead to another recall. It is a hint. */
final class Contention {
    static final long WINDOW = Duration.ofSeconds(1).toNanos();

    private static final int MAX_INODES = 1 << 18;

    private static final class Use {
        long at;
        long recalledAt;
        long followedAt;
        long changer;
        long changedAt;
        long changedByAnotherAt;

        Use(long longAgo) {
            recalledAt = longAgo;
            followedAt = longAgo;
            changedAt = longAgo;
            changedByAnotherAt = longAgo;
        }
    }

    private final Patience clock;

    /** By inode, the oldest first. */
    private final SequencedMap<Long, Use> uses = new LinkedHashMap<>();

    private long policyChangedAt;

    Contention(Patience clock) {
        this.clock = clock;
        this.policyChangedAt = clock.now() - WINDOW;
    }

    void recalled(long inode) {
        Use use = touch(inode);
        use.recalledAt = use.at;
    }

    void followed(long inode) {
        Use use = touch(inode);
        use.followedAt = use.at;
    }

    void changed(long inode, long session) {
        Use use = touch(inode);
        if (use.changer != session) {
            use.changedByAnotherAt = use.changedAt;
            use.changer = session;
        }
        use.changedAt = use.at;
    }

    void policyWaits() {
        policyChangedAt = clock.now();
    }

    boolean isContended(long inode, long session) {
        Use use = uses.get(inode);
        return use != null
                && (isRecent(use.recalledAt)
                        || isRecent(use.changer == session ? use.changedByAnotherAt : use.changedAt));
    }

    boolean isFollowed(long inode) {
        Use use = uses.get(inode);
        return use != null && isRecent(use.followedAt);
    }

    boolean isPolicyWaiting() {
        return isRecent(policyChangedAt);
    }

    private Use touch(long inode) {
        long now = clock.now();
        while (!uses.isEmpty()
                && (uses.size() >= MAX_INODES || now - uses.firstEntry().getValue().at >= WINDOW)) {
            uses.pollFirstEntry();
        }
        Use known = uses.get(inode);
        Use use = known == null ? new Use(now - WINDOW) : known;
        use.at = now;
        uses.putLast(inode, use);
        return use;
    }

    private boolean isRecent(long time) {
        return clock.now() - time < WINDOW;
    }
}
