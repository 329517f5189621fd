package io.cairn.consensus.ratis;

import io.cairn.consensus.leader.Leader;

/**
 * A bound on the lease that another member may hold. A lease runs from the proposal of a committed entry, and a new
 * leader holds every such entry. So none outlasts by more than its length the moment at which this member last received
 * an entry, or else started.
 */
final class EarlierLease {
    /** The lease, and a tenth more for clocks that run at different rates. */
    private static final long WAIT_NANOS = Leader.LEASE.toNanos() * 11 / 10;

    private volatile long lastReceived = System.nanoTime();
    private volatile boolean held;

    void entriesReceived() {
        lastReceived = System.nanoTime();
    }

    /** Notes whether the last entry that was applied granted a lease. */
    void setHeld(boolean held) {
        this.held = held;
    }

    long remainingNanos() {
        return held ? lastReceived + WAIT_NANOS - System.nanoTime() : 0;
    }
}
