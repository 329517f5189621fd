package io.cairn.mount.bridge;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.function.LongSupplier;

/** Gives out the kernel's time-outs of one kind, and knows for each inode when the last of them will have run out. */
final class Timeouts {
    /** The kernel counts from when the asking thread next runs, in ticks of up to 10 ms, and rounds up twice. */
    static final Duration SLACK = Duration.ofMillis(40);

    private final long longest;
    private final LongSupplier clock;
    /** Roughly in the order of their ends, so those that are over can be dropped from the front. */
    private final SequencedMap<Long, Long> ends = new LinkedHashMap<>();

    Timeouts(Duration longest, LongSupplier clock) {
        this.longest = longest.toNanos();
        this.clock = clock;
    }

    /** A time-out in nanoseconds that is over by the given time. It may be 0. */
    long grant(long inode, long trustedUntil) {
        long timeout = Math.min(longest, trustedUntil - clock.getAsLong() - SLACK.toNanos());
        if (timeout <= 0) {
            return 0;
        }
        extend(inode, timeout + SLACK.toNanos());
        return timeout;
    }

    /** Notes that the kernel may rely on the inode for this many nanoseconds more. */
    void extend(long inode, long nanos) {
        long now = clock.getAsLong();
        ends.putLast(inode, now + Math.max(nanos, remaining(inode)));
        while (!ends.isEmpty() && ends.firstEntry().getValue() - now <= 0) {
            ends.pollFirstEntry();
        }
    }

    long remaining(long inode) {
        Long end = ends.get(inode);
        return end == null ? 0 : Math.max(0, end - clock.getAsLong());
    }
}
