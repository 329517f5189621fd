package io.cairn.consensus.disk;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps scans quick after mass deletes, by compacting the range in which they wade through tombstones. It does so once
 * they have wasted as much time as the last compaction took, so the cure never costs much more than the ill.
 */
final class Sweeper {
    private static final long LEAST_COST_NANOS = Duration.ofMillis(10).toNanos();

    private final Executor background;
    private final BiConsumer<byte[], byte @Nullable []> compaction;
    private long wastedNanos;
    private long costNanos = LEAST_COST_NANOS;
    private boolean sweeping;

    Sweeper(Executor background, BiConsumer<byte[], byte @Nullable []> compaction) {
        this.background = background;
        this.compaction = compaction;
    }

    synchronized void wasted(long nanos, byte[] from, byte @Nullable [] to) {
        wastedNanos += nanos;
        if (wastedNanos >= costNanos && !sweeping) {
            sweeping = true;
            background.execute(() -> sweep(from, to));
        }
    }

    private void sweep(byte[] from, byte @Nullable [] to) {
        long start = System.nanoTime();
        try {
            compaction.accept(from, to);
        } finally {
            swept(System.nanoTime() - start);
        }
    }

    private synchronized void swept(long nanos) {
        costNanos = Math.max(LEAST_COST_NANOS, nanos);
        wastedNanos = 0;
        sweeping = false;
    }
}
