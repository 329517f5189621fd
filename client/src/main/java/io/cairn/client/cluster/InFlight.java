package io.cairn.client.cluster;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Counts work that has begun, so that somebody can wait for all of it. For the client's thread. */
public final class InFlight {
    private int count;
    private CompletableFuture<Void> idle = Futures.done();

    public <T extends @Nullable Object> CompletableFuture<T> add(CompletableFuture<T> work) {
        if (count++ == 0) {
            idle = new CompletableFuture<>();
        }
        Futures.after(work, () -> {
            if (--count == 0) {
                idle.complete(null);
            }
        });
        return work;
    }

    public CompletableFuture<Void> idle() {
        return idle;
    }
}
