package io.cairn.client.cluster;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Failure;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * What to do when a node no longer has this client's answers. A change that was sent only once has certainly not run,
 * and can start again under a new id. Any other must never run again, and its caller is told so.
 */
public final class Forgotten {
    private static final Failure NEVER_RAN = Failure.newBuilder()
            .setCode(ErrorCode.FORGOTTEN)
            .setMessage("the request did not run")
            .build();

    private Forgotten() {}

    /** Marks the outcome of one attempt, counted from 1, for {@link #renewing}. */
    public static <T> CompletableFuture<T> judge(int attempt, CompletableFuture<T> outcome) {
        return outcome.exceptionallyCompose(thrown -> {
            if (CairnException.from(thrown).code() != ErrorCode.FORGOTTEN) {
                return outcome;
            }
            return attempt == 1
                    ? CompletableFuture.failedFuture(new CairnException(NEVER_RAN))
                    : Futures.failed(
                            ErrorCode.FORGOTTEN,
                            "this client was out of touch for so long that the cluster no longer knows whether the"
                                    + " change was made. Check before you repeat it.");
        });
    }

    /** Starts a change anew if it certainly has not run. */
    public static <T> CompletableFuture<T> renewing(CompletableFuture<T> change, Supplier<CompletableFuture<T>> anew) {
        return change.exceptionallyCompose(
                thrown -> CairnException.from(thrown).failure().equals(NEVER_RAN) ? anew.get() : change);
    }
}
