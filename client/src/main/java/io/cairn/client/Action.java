package io.cairn.client;

import io.cairn.client.cluster.Futures;
import io.cairn.protocol.CairnException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the caller asked for, so that a failure can say so: "cannot read /a: no such file or directory". */
record Action(String verb, CairnPath path, @Nullable CairnPath target) {
    Action(String verb, CairnPath path) {
        this(verb, path, null);
    }

    CairnException failed(CairnException cause) {
        String message = "cannot " + verb + " " + path + (target == null ? "" : " to " + target);
        CairnException failure = new CairnException(cause.code(), message + ": " + cause.getMessage());
        failure.initCause(cause.getCause());
        return failure;
    }

    /** The same future, whose failure says what was asked for. */
    <T> CompletableFuture<T> explain(CompletableFuture<T> future) {
        CompletableFuture<T> explained = new CompletableFuture<>();
        Futures.when(future, explained::complete, failure -> explained.completeExceptionally(failed(failure)));
        return explained;
    }

    /** @param discard is given a result that comes after the wait was interrupted */
    <T> T await(CompletableFuture<T> future, Consumer<T> discard) throws IOException {
        try {
            return await(future);
        } catch (InterruptedIOException e) {
            Futures.when(future, discard, failure -> {});
            throw e;
        }
    }

    <T extends @Nullable Object> T await(CompletableFuture<T> future) throws IOException {
        try {
            return Futures.await(future);
        } catch (CairnException e) {
            throw failed(e);
        }
    }
}
