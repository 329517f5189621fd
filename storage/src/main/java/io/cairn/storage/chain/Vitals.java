package io.cairn.storage.chain;

import io.cairn.protocol.wire.DiskReport;

/** A disk's report. The disk's thread renews it while the disk makes progress, and any thread may read it. */
public final class Vitals {
    private volatile DiskReport latest;
    private volatile boolean renewed;
    private volatile boolean failed;
    private volatile boolean hung;
    private int ticksUnrenewed;

    Vitals(DiskReport first) {
        latest = first;
    }

    public DiskReport report() {
        return failed || hung ? latest.toBuilder().setUp(false).build() : latest;
    }

    void renew(DiskReport report) {
        latest = report;
        renewed = true;
    }

    void fail() {
        failed = true;
    }

    /** On the node's thread, which goes on when the disk's is stuck. */
    void tick() {
        ticksUnrenewed = renewed ? 0 : ticksUnrenewed + 1;
        renewed = false;
        hung = ticksUnrenewed >= Timing.NODE_TICKS_TO_CALL_HUNG;
    }
}
