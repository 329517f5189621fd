package io.cairn.client;

import io.cairn.client.cluster.Futures;
import io.cairn.protocol.CairnException;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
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

    <T extends @Nullable Object> T await(CompletableFuture<T> future) throws IOException {
        try {
            return Futures.await(future);
        } catch (CairnException e) {
            throw failed(e);
        }
    }
}
