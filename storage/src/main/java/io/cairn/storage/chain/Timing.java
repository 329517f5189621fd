package io.cairn.storage.chain;

import java.util.concurrent.TimeUnit;

/** The protocol's periods, in nanoseconds on a monotonic clock or in ticks. */
public final class Timing {
    /** Between the ticks of a {@link DiskService}. */
    public static final long DISK_TICK = TimeUnit.MILLISECONDS.toNanos(50);

    /** Between the ticks of a {@link NodeService}. */
    public static final long NODE_TICK = TimeUnit.MILLISECONDS.toNanos(250);

    /** How long the holder of a read lease relies on it. */
    public static final long LEASE = TimeUnit.SECONDS.toNanos(2);

    /** How long a lease is waited out, which lets one clock run a tenth faster than another. */
    public static final long LEASE_WAIT = LEASE + LEASE / 10;

    /** Silence is counted in the observer's own ticks, so that one that was itself paused accuses nobody. */
    static final int NODE_TICKS_TO_SUSPECT = 8;

    /** A disk that makes no progress for this long is slow, which heartbeats tell. */
    static final int NODE_TICKS_TO_CALL_SLOW = 3;

    /** And then it hangs, if its peers do better. With the wait for its leases, that is a pause of under 5 s. */
    static final int NODE_TICKS_TO_CALL_HUNG = 8;

    /** Or else then. */
    static final int NODE_TICKS_TO_CALL_HUNG_REGARDLESS = 40;

    /** After this, a message that has had no effect is sent again. */
    static final int DISK_TICKS_TO_REPEAT = 8;

    static final int DISK_TICKS_PER_SECOND = 20;

    private Timing() {}
}
