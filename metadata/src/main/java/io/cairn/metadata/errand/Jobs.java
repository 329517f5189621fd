package io.cairn.metadata.errand;

import io.cairn.metadata.host.Loop;
import io.cairn.metadata.scope.Job;
import io.cairn.metadata.scope.Scope;
import io.cairn.metadata.state.Refusal;
import io.cairn.protocol.wire.ErrorCode;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;

/** Runs background work as futures, which complete on the shard's loop once the work is committed. */
public final class Jobs {
    /** One try, which may be repeated. */
    @FunctionalInterface
    public interface Work<T> {
        T attempt(Scope scope) throws Refusal;
    }

    private final Errands errands;
    private final Loop loop;
    private final Runnable afterEvent;

    /** {@code afterEvent} does what a job has made possible, even if it committed nothing. */
    public Jobs(Errands errands, Loop loop, Runnable afterEvent) {
        this.afterEvent = afterEvent;
        this.errands = errands;
        this.loop = loop;
    }

    /** It fails if the work is refused, has waited too long, or has outlived the term. */
    public <T> CompletableFuture<T> call(Work<T> work) {
        CompletableFuture<T> result = new CompletableFuture<>();
        AtomicReference<T> latest = new AtomicReference<>();
        // Each end goes through the loop, so that a long chain of jobs needs no deep stack.
        errands.run(
                scope -> latest.set(work.attempt(scope)),
                committed -> loop.execute(() -> {
                    if (committed) {
                        result.complete(latest.get());
                    } else {
                        result.completeExceptionally(busy());
                    }
                    afterEvent.run();
                }));
        return result;
    }

    public CompletableFuture<?> run(Job job) {
        return call(scope -> {
            job.attempt(scope);
            return true;
        });
    }

    /** Until the work says that no more is left. */
    public CompletableFuture<?> repeat(Work<Boolean> work) {
        CompletableFuture<?> done = new CompletableFuture<>();
        repeat(work, done);
        return done;
    }

    public static Refusal busy() {
        return new Refusal(ErrorCode.WAITING, "a metadata shard is busy or out of reach; try again");
    }

    private void repeat(Work<Boolean> work, CompletableFuture<?> done) {
        var _ = call(work).whenComplete((more, failure) -> {
            if (failure != null) {
                done.completeExceptionally(failure);
            } else if (more) {
                repeat(work, done);
            } else {
                done.complete(null);
            }
        });
    }
}
