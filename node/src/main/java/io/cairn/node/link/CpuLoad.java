package io.cairn.node.link;

import java.time.Duration;

/** The share of the machine's processors that this process used over the last few seconds, from 0 to 1. */
final class CpuLoad {
    private static final Duration WINDOW = Duration.ofSeconds(2);

    private long sampledAt = System.nanoTime();
    private long usedNanos = used();
    private double load;

    double get() {
        long now = System.nanoTime();
        if (now - sampledAt >= WINDOW.toNanos()) {
            long used = used();
            double available = (double) (now - sampledAt) * Runtime.getRuntime().availableProcessors();
            load = Math.clamp((used - usedNanos) / available, 0, 1);
            sampledAt = now;
            usedNanos = used;
        }
        return load;
    }

    private static long used() {
        return ProcessHandle.current()
                .info()
                .totalCpuDuration()
                .orElse(Duration.ZERO)
                .toNanos();
    }
}
