package io.cairn.client.cluster;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.FreeSpace;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.NodeRequest;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/** Has the trash purged for a write that found a disk full, and repeats the write while that may yet make room. */
final class FullDisks {
    private static final Retrier.Goal GOAL = new Retrier.Goal("space on a full disk", true);

    private final Retrier retrier;
    private final Function<NodeRequest, CompletableFuture<MetadataReply>> anyNode;
    private final Duration timeout;

    /** The many writes that are refused together share one request. */
    private CompletableFuture<MetadataReply> asked =
            CompletableFuture.completedFuture(MetadataReply.getDefaultInstance());

    FullDisks(Retrier retrier, Function<NodeRequest, CompletableFuture<MetadataReply>> anyNode, Duration timeout) {
        this.retrier = retrier;
        this.anyNode = anyNode;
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
        if (asked.isDone()) {
            asked = anyNode.apply(NodeRequest.newBuilder()
                    .setFreeSpace(FreeSpace.newBuilder().setFile(content))
                    .build());
        }
        return asked.thenCompose(reply -> write.get()
                .exceptionallyCompose(thrown -> isFull(thrown) && reply.getFreeing() && hasTime
                        ? Futures.failed(ErrorCode.UNAVAILABLE, "the trash is being purged")
                        : CompletableFuture.failedFuture(thrown)));
    }

    private static boolean isFull(Throwable thrown) {
        return CairnException.from(thrown).code() == ErrorCode.ENOSPC;
    }
}
