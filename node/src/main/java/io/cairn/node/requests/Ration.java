package io.cairn.node.requests;

import java.time.Duration;

/** Lets five things through each minute. */
final class Ration {
    private static final int PER_MINUTE = 5;
    private static final long MINUTE_NANOS = Duration.ofMinutes(1).toNanos();

    private long minuteBeganAt = System.nanoTime();
    private int left = PER_MINUTE;

    boolean take() {
        if (System.nanoTime() - minuteBeganAt >= MINUTE_NANOS) {
            minuteBeganAt = System.nanoTime();
            left = PER_MINUTE;
        }
        if (left == 0) {
            return false;
        }
        left--;
        return true;
    }
}
