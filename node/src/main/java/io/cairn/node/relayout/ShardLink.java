package io.cairn.node.relayout;

import static io.cairn.client.cluster.Futures.await;

import io.cairn.client.cluster.Backend;
import io.cairn.client.cluster.Session;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.BeginRelayout;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Blocking requests to one shard under one session, which owns the copies that it reserves. */
record ShardLink(Backend backend, Session session) {
    /** The session stays open until the work is over. */
    static ShardLink open(Backend backend, int shard, CompletableFuture<?> over) throws IOException {
        return await(backend.submit(() -> backend.session(shard).thenApply(session -> {
            session.retainUntil(over);
            return new ShardLink(backend, session);
        })));
    }

    MetadataReply ask(MetadataRequest.Builder request) throws IOException {
        return run(() ->
                backend.ask(session.shard(), request.setHolder(session.id()).setDecideHere(true)));
    }

    MetadataReply change(MetadataRequest.Builder request) throws IOException {
        return run(() -> session.change(request.setDecideHere(true)));
    }

    long reserveContent(int pool) throws IOException {
        return run(() -> session.reserveContent(pool));
    }

    MetadataReply begin(BeginRelayout.Builder step) throws IOException {
        return ask(MetadataRequest.newBuilder().setBeginRelayout(step));
    }

    /** For a file that is being cut anew. The reply has no layout if it is not to be any more. */
    MetadataReply begin(long inode, boolean hold) throws IOException {
        return begin(BeginRelayout.newBuilder().setInode(inode).setHold(hold));
    }

    private <T> T run(Supplier<CompletableFuture<T>> request) throws IOException {
        return await(backend.submit(() -> request.get().whenComplete((_, thrown) -> {
            if (thrown != null && CairnException.from(thrown).code() == ErrorCode.FORGOTTEN) {
                session.ended();
            }
        })));
    }
}
