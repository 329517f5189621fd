package io.cairn.metadata.capability;

import java.time.Duration;
import java.util.function.LongSupplier;

/** The leader's clock, and how long it bears with a client. Time in which the leader itself stood still is forgiven. */
final class Patience {
    static final long LIMIT = Duration.ofSeconds(10).toNanos();

    /** Ticks come each second. */
    private static final long STALL = Duration.ofSeconds(3).toNanos();

    private final LongSupplier nanoClock;
    private long tickedAt;
    private long awakeSince;

    Patience(LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
        this.tickedAt = now();
        this.awakeSince = tickedAt;
    }

    long now() {
        return nanoClock.getAsLong();
    }

    void tick() {
        long now = now();
        if (now - tickedAt > STALL) {
            awakeSince = now;
        }
        tickedAt = now;
    }

    boolean hasRunOut(long since) {
        long now = now();
        return now - since >= LIMIT && now - awakeSince >= LIMIT && now - tickedAt <= STALL;
    }
}
