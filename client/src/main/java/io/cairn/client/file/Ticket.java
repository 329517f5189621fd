package io.cairn.client.file;

import io.cairn.client.cluster.Futures;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One handle's standing with its file. */
final class Ticket {
    /** Whether the handle buffers and caches even when the file is shared. */
    volatile boolean lazy;
    /** Why the handle can no longer write. Going on past lost bytes would leave zeros in their place. */
    @Nullable
    CairnException failure;

    Ticket(boolean lazy) {
        this.lazy = lazy;
    }

    static CairnException fenced() {
        return new CairnException(
                ErrorCode.EIO,
                "this client was out of touch for so long that others took over its files and locks. What it wrote"
                        + " since its last sync may be lost. Open the file again.");
    }

    void fail(CairnException cause) {
        if (failure == null) {
            failure = cause;
        }
    }

    CompletableFuture<Void> check() {
        return failure == null ? Futures.done() : CompletableFuture.failedFuture(failure);
    }
}
