package io.cairn.client.cluster;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.FreeSpace;
import io.cairn.protocol.wire.MetadataRequest;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Has the trash purged for a write that found a disk full, and repeats the write while that may yet make room. */
final class FullDisks {
    private static final Retrier.Goal GOAL = new Retrier.Goal("space on a full disk", true);

    private final Retrier retrier;
    private final ShardClient shard;
    private final Duration timeout;

    FullDisks(Retrier retrier, ShardClient shard, Duration timeout) {
        this.retrier = retrier;
        this.shard = shard;
        this.timeout = timeout;
    }

    <T> CompletableFuture<T> outlast(long content, Supplier<CompletableFuture<T>> write) {
        return write.get()
                .exceptionallyCompose(thrown -> isFull(thrown)
                        ? retrier.run(GOAL, attempt -> again(content, write, attempt))
                        : CompletableFuture.failedFuture(thrown));
    }

    private <T> CompletableFuture<T> again(
            long content, Supplier<CompletableFuture<T>> write, Retrier.Attempt attempt) {
        // Ending early leaves the caller with ENOSPC, which says more than a time-out does.
        boolean hasTime = attempt.nanosLeft() > timeout.toNanos() / 2;
        return shard.ask(MetadataRequest.newBuilder()
                        .setFreeSpace(FreeSpace.newBuilder().setFile(content)))
                .thenCompose(reply -> write.get()
                        .exceptionallyCompose(thrown -> isFull(thrown) && reply.getFreeing() && hasTime
                                ? Futures.failed(ErrorCode.UNAVAILABLE, "the trash is being purged")
                                : CompletableFuture.failedFuture(thrown)));
    }

    private static boolean isFull(Throwable thrown) {
        return CairnException.from(thrown).code() == ErrorCode.ENOSPC;
    }
}
