package io.cairn.client.file;

import io.cairn.client.capability.HeldInode;
import io.cairn.client.capability.HeldToken;
import io.cairn.client.capability.Holder;
import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.Session;
import io.cairn.protocol.wire.AbandonContent;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Interest;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.RenewReserved;
import io.cairn.protocol.wire.WrittenContent;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The requests about a file that has only reserved content so far. They go out in the session that reserved it. */
final class Unborn {
    final Birth birth;
    private final Holder holder;
    private final HeldInode held;
    private final Session session;
    private final int pool;

    Unborn(Holder holder, HeldInode held, Session session, Birth birth, int pool) {
        this.holder = holder;
        this.held = held;
        this.session = session;
        this.birth = birth;
        this.pool = pool;
        session.retainUntil(birth.over());
        held.learn(new HeldToken(session.reservedToken(pool)));
    }

    /** The file has lost data unless it is {@code whole}. */
    CompletableFuture<MetadataReply> create(
            WrittenContent.Builder content, boolean whole, boolean wantBuffer, @Nullable StreamLock stream) {
        MetadataRequest.Builder create = birth.request(content, wantBuffer).setWant(Interest.INTEREST_CACHE);
        Birth.Courier courier = birth.courier();
        return courier == null
                ? holder.change(session, stream == null ? create : stream.takenBy(create))
                : courier.carry(create.getCreateFile(), whole);
    }

    CompletableFuture<MetadataReply> abandon() {
        AbandonContent.Builder abandon = AbandonContent.newBuilder().setContent(held.number);
        return holder.change(session, MetadataRequest.newBuilder().setAbandonContent(abandon));
    }

    CompletableFuture<MetadataReply> renewToken() {
        RenewReserved.Builder renew = RenewReserved.newBuilder().setContent(held.number);
        return holder.consult(session, MetadataRequest.newBuilder().setRenewReserved(renew))
                .thenCompose(reply -> {
                    if (!reply.hasToken()) {
                        return Futures.failed(ErrorCode.STALE_TOKEN, "the file is being committed");
                    }
                    session.keepReservedToken(pool, reply.getToken());
                    held.learn(new HeldToken(reply.getToken()));
                    return CompletableFuture.completedFuture(reply);
                });
    }
}
