package io.cairn.client.cluster;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs asynchronous jobs one after another, in the order that they came. For the client's thread. */
public final class Turns {
    private final Queue<Runnable> waiting = new ArrayDeque<>();
    private CompletableFuture<Void> idle = Futures.done();
    private boolean busy;
    private boolean admitting;

    /** The result's callbacks run before the next job starts. */
    public <T extends @Nullable Object> CompletableFuture<T> take(Supplier<CompletableFuture<T>> job) {
        CompletableFuture<T> result = new CompletableFuture<>();
        waiting.add(() -> {
            busy = true;
            CompletableFuture<T> outcome = ClientLoop.start(job);
            Futures.after(outcome, () -> {
                Futures.forward(outcome, result);
                busy = false;
                admit();
            });
        });
        admit();
        return result;
    }

    public boolean hasWaiting() {
        return !waiting.isEmpty();
    }

    public boolean isIdle() {
        return !busy && waiting.isEmpty();
    }

    /** Completes when no job runs or waits. */
    public CompletableFuture<Void> idle() {
        if (idle.isDone() && !isIdle()) {
            idle = new CompletableFuture<>();
        }
        return idle;
    }

    private void admit() {
        if (admitting) {
            return;
        }
        admitting = true;
        while (!busy && !waiting.isEmpty()) {
            waiting.remove().run();
        }
        admitting = false;
        if (isIdle()) {
            idle.complete(null);
        }
    }
}
