package io.cairn.protocol.watch;

import io.cairn.protocol.wire.SlowOperation;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The requests that other clients hold up. A shard turns each away every so often, so one wait spans many tries. */
final class Delays {
    private static final int MAX_DELAYS = 16_384;

    /** A client that still waits has asked again by then. */
    private static final long GIVEN_UP_NANOS = Duration.ofSeconds(1).toNanos();

    record Delay(Span latestTry, long since, long renewedAt, Supplier<SlowOperation> obstacle) {}

    /** By their spans' wait key, the oldest first. */
    private final Map<Long, Delay> delays = new LinkedHashMap<>();

    void renew(Span span, Supplier<SlowOperation> obstacle) {
        long now = System.nanoTime();
        Delay known = delays.get(span.waitKey);
        if (known != null || delays.size() < MAX_DELAYS) {
            long since = known == null || isGivenUp(known, now) ? span.startedAt : known.since();
            delays.put(span.waitKey, new Delay(span, since, now, obstacle));
        }
    }

    boolean has(Span span) {
        return delays.containsKey(span.waitKey);
    }

    void end(Span span) {
        if (!delays.isEmpty()) {
            delays.remove(span.waitKey);
        }
    }

    List<Delay> lasting(long nanos, int limit) {
        long now = System.nanoTime();
        delays.values().removeIf(delay -> isGivenUp(delay, now));
        return delays.values().stream()
                .filter(delay -> now - delay.since() >= nanos)
                .limit(limit)
                .toList();
    }

    private static boolean isGivenUp(Delay delay, long now) {
        return now - delay.renewedAt() > GIVEN_UP_NANOS;
    }
}
