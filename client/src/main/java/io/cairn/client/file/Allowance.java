package io.cairn.client.file;

import io.cairn.client.cluster.Backend;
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

    private final Backend backend;
    private final long file;
    private long room = UNNAMED_BYTES;

    Allowance(Backend backend, long file) {
        this.backend = backend;
        this.file = file;
    }

    /** For a reply that gives a writer the committed size. */
    void reset(MetadataReply reply) {
        room = reply.getAttributes().getSize() + (reply.getUnderQuota() ? 0 : Limits.UNASKED_GROWTH);
    }

    /**
     * Fails with {@code EDQUOT} unless the file may have this size.
     *
     * @param appended by how much it grows at least, wherever its end now is
     */
    CompletableFuture<Void> cover(long size, long appended, @Nullable Session session, @Nullable Birth birth) {
        if (size <= room || session == null) {
            return Futures.done();
        }
        AskRoom.Builder ask = AskRoom.newBuilder().setFile(file).setSize(size).setAppended(appended);
        if (birth != null) {
            ask.setBase(birth.location().getBase()).setPath(birth.location().getPath());
        }
        return backend.ask(MetadataRequest.newBuilder().setHolder(session.id()).setAskRoom(ask))
                .thenAccept(reply -> room = reply.getRoom());
    }
}
