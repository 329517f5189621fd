package io.cairn.client.cluster;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The few things that the client does with futures and that {@link CompletableFuture} has no word for. */
@SuppressWarnings("FutureReturnValueIgnored") // These are where chains of futures end.
public final class Futures {
    private Futures() {}

    /** Waits, and throws a failure anew so that its stack trace is the caller's. */
    public static <T extends @Nullable Object> T await(CompletableFuture<T> future) throws IOException {
        if (!future.isDone() && ClientLoop.isCurrent()) {
            throw new IllegalStateException("A callback of an asynchronous Cairn call must not block."
                    + " Use thenApplyAsync, or another asynchronous call.");
        }
        try {
            return future.get();
        } catch (InterruptedException e) {
            throw interrupted();
        } catch (ExecutionException e) {
            CairnException cause = CairnException.from(e);
            CairnException failure = new CairnException(cause.failure());
            failure.initCause(cause.getCause());
            throw failure;
        }
    }

    public static InterruptedIOException interrupted() {
        Thread.currentThread().interrupt();
        return new InterruptedIOException("interrupted while waiting for the cluster; a change may still take effect");
    }

    public static <T extends @Nullable Object> CompletableFuture<T> failed(ErrorCode code, String message) {
        return CompletableFuture.failedFuture(new CairnException(code, message));
    }

    public static CompletableFuture<Void> done() {
        return CompletableFuture.allOf();
    }

    public static CompletableFuture<Void> all(Collection<? extends CompletableFuture<?>> futures) {
        return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
    }

    /** Their results in their order, once all have ended. */
    public static <T> CompletableFuture<List<T>> results(List<CompletableFuture<T>> futures) {
        return all(futures)
                .thenApply(
                        ended -> futures.stream().map(CompletableFuture::join).toList());
    }

    /** Answers one kind of failure in another way. */
    public static <T extends @Nullable Object> CompletableFuture<T> recover(
            CompletableFuture<T> future, ErrorCode code, Supplier<CompletableFuture<T>> instead) {
        return future.exceptionallyCompose(
                thrown -> CairnException.from(thrown).code() == code ? instead.get() : future);
    }

    /** Repeats a request each time that it times out. It succeeds on any answer, a refusal too. */
    public static CompletableFuture<Void> untilAnswered(Supplier<CompletableFuture<?>> request) {
        return ended(recover(dropResult(request.get()), ErrorCode.UNAVAILABLE, () -> untilAnswered(request)));
    }

    public static CompletableFuture<Void> dropResult(CompletableFuture<?> future) {
        return future.thenRun(() -> {});
    }

    /** Succeeds when a future ends, either way. */
    public static CompletableFuture<Void> ended(CompletableFuture<?> future) {
        return dropResult(future.handle((value, thrown) -> true));
    }

    /** Lets work go on that nobody waits for, and whose failure is made up for in another way. */
    public static void background(CompletableFuture<?> work) {}

    /** Runs one of two callbacks when a future ends. */
    public static <T extends @Nullable Object> void when(
            CompletableFuture<T> future, Consumer<T> succeeded, Consumer<CairnException> failed) {
        future.whenComplete((value, thrown) -> {
            if (thrown == null) {
                succeeded.accept(value);
            } else {
                failed.accept(CairnException.from(thrown));
            }
        });
    }

    /** Runs a callback when a future ends, either way. */
    public static void after(CompletableFuture<?> future, Runnable callback) {
        future.whenComplete((value, thrown) -> callback.run());
    }

    public static <T extends @Nullable Object> void forward(CompletableFuture<T> from, CompletableFuture<T> to) {
        when(from, to::complete, to::completeExceptionally);
    }
}
