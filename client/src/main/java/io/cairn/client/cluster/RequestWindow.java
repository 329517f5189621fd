package io.cairn.client.cluster;

import io.cairn.protocol.wire.RequestId;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Numbers the changes of one client. Nodes keep an answer for each number from the oldest unanswered one on, so a new
 * change waits while that span is full.
 */
final class RequestWindow {
    private final long client;
    private final int span;
    private final TreeSet<Long> unanswered = new TreeSet<>();
    private final Queue<Runnable> waiting = new ArrayDeque<>();
    private CompletableFuture<Void> drained = Futures.done();
    private long next = 1;
    private boolean admitting;

    RequestWindow(long client, int span) {
        this.client = client;
        this.span = span;
    }

    long client() {
        return client;
    }

    /** Runs a change, which is handed the id to send with each of its attempts. */
    <T> CompletableFuture<T> run(Function<Supplier<RequestId>, CompletableFuture<T>> change) {
        CompletableFuture<T> result = new CompletableFuture<>();
        waiting.add(() -> {
            long sequence = next++;
            unanswered.add(sequence);
            CompletableFuture<T> outcome = ClientLoop.start(() -> change.apply(() -> idOf(sequence)));
            Futures.after(outcome, () -> {
                unanswered.remove(sequence);
                admit();
                Futures.forward(outcome, result);
            });
        });
        admit();
        return result;
    }

    /** Completes when no change is in flight. */
    CompletableFuture<Void> drained() {
        if (drained.isDone() && !unanswered.isEmpty()) {
            drained = new CompletableFuture<>();
        }
        return drained;
    }

    private RequestId idOf(long sequence) {
        return RequestId.newBuilder()
                .setClient(client)
                .setSequence(sequence)
                .setConfirmedBelow(unanswered.first())
                .build();
    }

    private void admit() {
        if (admitting) {
            return;
        }
        admitting = true;
        while (!waiting.isEmpty() && (unanswered.isEmpty() || next - unanswered.first() < span)) {
            waiting.remove().run();
        }
        admitting = false;
        if (unanswered.isEmpty()) {
            drained.complete(null);
        }
    }
}
