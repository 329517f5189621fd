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

/** Blocking requests to the shard under one session, which owns the copies that it reserves. */
record ShardLink(Backend backend, Session session) {
    static ShardLink open(Backend backend) throws IOException {
        return new ShardLink(backend, await(backend.submit(backend::session)));
    }

    MetadataReply ask(MetadataRequest.Builder request) throws IOException {
        return run(() -> backend.ask(request.setHolder(session.id())));
    }

    MetadataReply change(MetadataRequest.Builder request) throws IOException {
        return run(() -> session.change(request));
    }

    long reserveContent(int pool) throws IOException {
        return run(() -> session.reserveContent(pool));
    }

    /** The reply has no layout if the file is not to be copied. */
    MetadataReply begin(long inode, boolean hold) throws IOException {
        return ask(MetadataRequest.newBuilder()
                .setBeginRelayout(BeginRelayout.newBuilder().setInode(inode).setHold(hold)));
    }

    private <T> T run(Supplier<CompletableFuture<T>> request) throws IOException {
        return await(backend.submit(() -> request.get().whenComplete((_, thrown) -> {
            if (thrown != null && CairnException.from(thrown).code() == ErrorCode.FORGOTTEN) {
                session.ended();
            }
        })));
    }
}
