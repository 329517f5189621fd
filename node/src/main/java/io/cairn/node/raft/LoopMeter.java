package io.cairn.node.raft;

import io.netty.channel.EventLoop;
import java.lang.management.ManagementFactory;
import java.util.concurrent.TimeUnit;

/** Measures how much of one processor an event loop uses. It ends with the loop. */
final class LoopMeter {
    private static final long PERIOD_SECONDS = 2;

    private long sampledAt;
    private long usedNanos = -1;
    private volatile double busy;

    LoopMeter(EventLoop loop) {
        var _ = loop.scheduleWithFixedDelay(this::sample, PERIOD_SECONDS, PERIOD_SECONDS, TimeUnit.SECONDS);
    }

    /** From 0 to 1, over the last few seconds. */
    double busy() {
        return busy;
    }

    private void sample() {
        long now = System.nanoTime();
        long used = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        if (usedNanos >= 0) {
            double before = busy;
            busy = (before + Math.clamp((double) (used - usedNanos) / (now - sampledAt), 0, 1)) / 2;
        }
        sampledAt = now;
        usedNanos = used;
    }
}
