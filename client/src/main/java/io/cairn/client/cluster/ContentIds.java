package io.cairn.client.cluster;

import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.wire.Range;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** The content ids that a session has reserved and not used yet. With them, a new file costs one commit. */
final class ContentIds {
    private final Map<Integer, Range> unused = new HashMap<>();
    private final Map<Integer, CompletableFuture<Void>> refills = new HashMap<>();

    CompletableFuture<Long> take(int pool, Supplier<CompletableFuture<Range>> reserve) {
        Range range = unused.remove(pool);
        if (range != null) {
            if (range.getStart() + 1 < range.getEnd()) {
                unused.put(pool, Ranges.of(range.getStart() + 1, range.getEnd()));
            }
            return CompletableFuture.completedFuture(range.getStart());
        }
        CompletableFuture<Void> refill = refills.get(pool);
        if (refill == null || refill.isDone()) {
            refill = reserve.get().thenAccept(reserved -> unused.put(pool, reserved));
            refills.put(pool, refill);
        }
        return refill.thenCompose(refilled -> take(pool, reserve));
    }

    /** Gives up the unused ids. */
    List<Range> surrender() {
        List<Range> ranges = List.copyOf(unused.values());
        unused.clear();
        return ranges;
    }
}
