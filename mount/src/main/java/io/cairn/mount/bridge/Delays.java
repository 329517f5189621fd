package io.cairn.mount.bridge;

import io.cairn.client.cluster.Futures;
import io.netty.util.concurrent.EventExecutor;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Time passing on a loop, as a future. */
final class Delays {
    private Delays() {}

    @SuppressWarnings("FutureReturnValueIgnored") // Never cancelled.
    static CompletableFuture<Void> of(EventExecutor loop, long nanos) {
        if (nanos <= 0) {
            return Futures.done();
        }
        CompletableFuture<Void> over = new CompletableFuture<>();
        loop.schedule(() -> over.complete(null), nanos, TimeUnit.NANOSECONDS);
        return over;
    }
}
