package io.cairn.storage.chain;

import io.cairn.protocol.wire.DiskReport;

/** A disk's report and its pulse. The disk's thread renews both, and any thread may read the report. */
public final class Vitals {
    private volatile DiskReport latest;
    private volatile boolean beaten;
    private volatile boolean failed;
    private volatile boolean hung;
    private int stillTicks;

    Vitals(DiskReport first) {
        latest = first;
    }

    public DiskReport report() {
        return failed || hung ? latest.toBuilder().setUp(false).build() : latest;
    }

    void renew(DiskReport report) {
        latest = report;
    }

    /** The disk has made progress, or has nothing to do. */
    void beat() {
        beaten = true;
    }

    void fail() {
        failed = true;
    }

    /**
     * On the node's thread, which goes on when the disk's is stuck.
     *
     * @param peersDoBetter if not, load may be stalling all disks alike, and giving up this one would help nobody
     */
    void tick(boolean peersDoBetter) {
        stillTicks = beaten ? 0 : Math.min(stillTicks + 1, Timing.NODE_TICKS_TO_CALL_HUNG_REGARDLESS);
        beaten = false;
        hung = stillTicks
                >= (hung || peersDoBetter ? Timing.NODE_TICKS_TO_CALL_HUNG : Timing.NODE_TICKS_TO_CALL_HUNG_REGARDLESS);
    }

    /** On the node's thread. */
    boolean isSlow() {
        return stillTicks >= Timing.NODE_TICKS_TO_CALL_SLOW && !hung && !failed;
    }
}
