package io.cairn.metadata.capability;

import io.cairn.metadata.state.Refusal;
import java.util.LinkedHashSet;
import java.util.OptionalLong;
import java.util.Set;

/** Whether one try must wait, for what, and until when at most. */
public final class Blockage {
    private final Set<Long> toFence = new LinkedHashSet<>();
    private boolean blocked;
    private long inode;
    private String cause = Obstacle.OTHER;
    private long causer;
    private OptionalLong retryAt = OptionalLong.empty();

    Blockage() {}

    /** The last inode on which something is in the way. All must clear, so that one is enough to wait on. */
    public Obstacle obstacle() {
        return new Obstacle(inode, cause, causer);
    }

    /** When time alone may first make a difference. */
    public OptionalLong retryAt() {
        return retryAt;
    }

    /** The sessions that are in the way and out of time. They are to be ended, blocked or not. */
    public Set<Long> toFence() {
        return toFence;
    }

    boolean exists() {
        return blocked;
    }

    void block(long number) {
        blocked = true;
        inode = number;
    }

    /** Notes what is in the way and whose it is, in case the request has to wait. */
    void blame(String what, long session) {
        cause = what;
        causer = session;
    }

    void retryBy(long time) {
        if (retryAt.isEmpty() || time - retryAt.getAsLong() < 0) {
            retryAt = OptionalLong.of(time);
        }
    }

    void requireNone() throws Refusal {
        if (blocked) {
            throw Refusal.waiting();
        }
    }
}
