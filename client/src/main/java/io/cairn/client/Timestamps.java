package io.cairn.client;

import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** Times as Cairn stores them: nanoseconds since 1970, in a long. */
final class Timestamps {
    private static final Instant EARLIEST = Instant.EPOCH.plusNanos(Long.MIN_VALUE + 1_000_000_000);
    private static final Instant LATEST = Instant.EPOCH.plusNanos(Long.MAX_VALUE);

    private Timestamps() {}

    /** As on Linux, a time that cannot be stored (before 1677 or after 2262) becomes the nearest that can. */
    static long nanosOf(Instant time) {
        Instant stored = time.isBefore(EARLIEST) ? EARLIEST : time.isAfter(LATEST) ? LATEST : time;
        return ChronoUnit.NANOS.between(Instant.EPOCH, stored);
    }
}
