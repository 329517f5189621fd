package io.cairn.client.behind;

import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.Session;
import io.cairn.protocol.wire.BatchStep;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A change that has returned, and has yet to be committed.
 *
 * @param number its place among all of the client's changes, from 1
 * @param madeAt by the monotonic clock
 * @param file for a create, which the step lacks until the file's data is durable
 */
record Change(
        long number,
        long madeAt,
        Session session,
        BatchStep.Builder step,
        Loss.Item description,
        @Nullable NewFile file) {

    /** Whether sending it now would cut a file short that is still being written. */
    boolean isUnfinished() {
        return file != null && file.isBeingWritten();
    }

    /** Completes when the step can be sent. */
    CompletableFuture<?> prepare() {
        return file == null ? Futures.done() : file.finish().thenAccept(step::setCreateFile);
    }
}
