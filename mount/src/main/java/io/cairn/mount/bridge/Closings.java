package io.cairn.mount.bridge;

import io.cairn.client.cluster.Futures;
import io.cairn.protocol.wire.ErrorCode;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * The closes that have yet to end their locks. The kernel names an owner by its address, and may reuse that while a close
 * is still committing. So a new lock on the file waits for them, or their unlock could take it away.
 */
final class Closings {
    private final Map<Long, CompletableFuture<?>> byInode = new HashMap<>();

    /** Completes when the file's closes up to now hold no lock any more. It never fails. */
    CompletableFuture<?> over(long inode) {
        return byInode.getOrDefault(inode, Futures.done());
    }

    /**
     * Unlocks once the earlier work has ended in either way, and gives the outcome of the first try. Nobody else would
     * ever end these locks, so it goes on trying until the cluster answers.
     */
    CompletableFuture<?> unlockAfter(long inode, CompletableFuture<?> earlier, Supplier<CompletableFuture<?>> unlock) {
        CompletableFuture<?> first = Futures.ended(earlier).thenCompose(_ -> unlock.get());
        CompletableFuture<?> answered =
                Futures.recover(Futures.dropResult(first), ErrorCode.UNAVAILABLE, () -> Futures.untilAnswered(unlock));
        CompletableFuture<?> all = CompletableFuture.allOf(over(inode), Futures.ended(answered));
        byInode.put(inode, all);
        Futures.after(all, () -> byInode.remove(inode, all));
        return first;
    }
}
