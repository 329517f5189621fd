package io.cairn.mount.bridge;

import io.cairn.mount.fuse.Errno;
import io.cairn.mount.fuse.Reply;
import java.util.concurrent.CompletableFuture;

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
}
