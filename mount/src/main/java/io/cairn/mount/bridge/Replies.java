package io.cairn.mount.bridge;

import io.cairn.mount.fuse.Errno;
import io.cairn.mount.fuse.Reply;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Replies as futures. */
final class Replies {
    private Replies() {}

    static CompletableFuture<Reply> now(Reply reply) {
        return CompletableFuture.completedFuture(reply);
    }

    static CompletableFuture<Reply> refuse(Errno errno) {
        return now(new Reply.Failure(errno));
    }

    static CompletableFuture<Reply> done(CompletableFuture<?> work) {
        return work.thenApply(_ -> Reply.DONE);
    }

    /** Answers one kind of failure in another way. */
    static CompletableFuture<Reply> recover(
            CompletableFuture<Reply> reply, ErrorCode code, Supplier<CompletableFuture<Reply>> instead) {
        return reply.exceptionallyCompose(thrown -> CairnException.from(thrown).code() == code ? instead.get() : reply);
    }
}
