package io.cairn.client.file;

import io.cairn.client.capability.HeldInode;
import io.cairn.client.capability.Holder;
import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.Session;
import io.cairn.protocol.Limits;
import io.cairn.protocol.wire.AskRoom;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** How large a file may grow before the shard is asked whether its quotas have room. */
final class Allowance {
    /** The create of a file this small is judged by itself, which spares most files a request. */
    private static final long UNNAMED_BYTES = 1 << 20;

    private final Holder holder;
    private final HeldInode file;
    private long room = UNNAMED_BYTES;

    /** The lease under which room was set aside, or 0. A new leader gives a new lease, and knows of no room. */
    private long promisedUnder;

    Allowance(Holder holder, HeldInode file) {
        this.holder = holder;
        this.file = file;
    }

    /** For a reply that gives a writer the committed size. */
    void reset(MetadataReply reply) {
        promisedUnder = 0;
        room = reply.getAttributes().getSize() + (reply.getUnderQuota() ? 0 : Limits.UNASKED_GROWTH);
    }

    /**
     * Fails with {@code EDQUOT} unless the file may have this size.
     *
     * @param appended by how much it grows at least, wherever its end now is
     */
    CompletableFuture<Void> cover(long size, long appended, @Nullable Session session, @Nullable Birth birth) {
        boolean forgotten = promisedUnder != 0 && promisedUnder != file.lease();
        if ((size <= room && !forgotten) || session == null || (birth != null && birth.courier() != null)) {
            return Futures.done();
        }
        AskRoom.Builder ask =
                AskRoom.newBuilder().setFile(file.number).setSize(size).setAppended(appended);
        if (birth != null) {
            ask.setBase(birth.location().getBase()).setPath(birth.location().getPath());
        }
        long lease = file.lease();
        return holder.consult(session, MetadataRequest.newBuilder().setAskRoom(ask))
                .thenAccept(reply -> {
                    room = reply.getRoom();
                    promisedUnder = lease;
                });
    }
}
