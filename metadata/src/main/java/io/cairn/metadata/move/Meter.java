package io.cairn.metadata.move;

import java.time.Duration;

/** How fast a counter rises, over the last few seconds. */
final class Meter {
    private static final double SECOND = Duration.ofSeconds(1).toNanos();
    private static final double HALF_LIFE = SECOND;

    private long count;
    private long readAt;
    private double rate;

    Meter(long count, long now) {
        this.count = count;
        this.readAt = now;
    }

    /** Takes a reading, and gives the rise a second. */
    double read(long newCount, long now) {
        long elapsed = now - readAt;
        if (elapsed > 0) {
            double kept = Math.pow(0.5, elapsed / HALF_LIFE);
            rate = kept * rate + (1 - kept) * (newCount - count) * SECOND / elapsed;
            count = newCount;
            readAt = now;
        }
        return rate;
    }
}
