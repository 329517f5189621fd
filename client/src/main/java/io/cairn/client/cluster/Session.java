package io.cairn.client.cluster;

import io.cairn.protocol.map.Births;
import io.cairn.protocol.token.Tokens;
import io.cairn.protocol.wire.CloseSession;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Permit;
import io.cairn.protocol.wire.RequestId;
import io.cairn.protocol.wire.ReserveContent;
import io.cairn.protocol.wire.Token;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/** A client's standing at a shard. It makes each change run once, and owns reserved content, claims and locks. */
public final class Session {
    private static final int CHANGES_IN_FLIGHT = 512;
    private static final int IDS_PER_RESERVATION = 256;

    private final RequestWindow window;
    private final ContentIds contentIds = new ContentIds();
    private final Map<Integer, Token> reservedTokens = new HashMap<>();
    private final BiFunction<MetadataRequest.Builder, Supplier<RequestId>, CompletableFuture<MetadataReply>> sender;
    private boolean ended;
    private final AtomicInteger retainers = new AtomicInteger();

    /** @param sender tries a change until it is answered, and asks for the id anew for each try */
    public Session(
            long id,
            BiFunction<MetadataRequest.Builder, Supplier<RequestId>, CompletableFuture<MetadataReply>> sender) {
        this.window = new RequestWindow(id, CHANGES_IN_FLIGHT);
        this.sender = sender;
    }

    public long id() {
        return window.client();
    }

    public int shard() {
        return Births.shardOf(id());
    }

    /** Keeps it open, however idle it is, until some work that counts on it is over. */
    public void retainUntil(CompletableFuture<?> over) {
        retainers.incrementAndGet();
        Futures.after(over, retainers::decrementAndGet);
    }

    boolean isBusy() {
        return retainers.get() > 0 || !window.drained().isDone();
    }

    /** Fails with {@code FORGOTTEN} if the session has ended. {@link Forgotten} tells whether the change ran. */
    public CompletableFuture<MetadataReply> change(MetadataRequest.Builder request) {
        return window.run(id -> sender.apply(request, id));
    }

    /** A content id that nobody else has, whose first object may be written at once. */
    public CompletableFuture<Long> reserveContent(int pool) {
        return contentIds.take(
                pool,
                () -> change(MetadataRequest.newBuilder()
                                .setReserveContent(ReserveContent.newBuilder()
                                        .setPool(pool)
                                        .setCount(IDS_PER_RESERVATION)))
                        .thenApply(reply -> {
                            keepReservedToken(pool, reply.getToken());
                            return reply.getReserved();
                        }));
    }

    /** The token that most likely covers the id that was last taken. It is empty for a client that needs none. */
    public Token reservedToken(int pool) {
        return reservedTokens.getOrDefault(pool, Token.getDefaultInstance());
    }

    /** Keeps it for the next files, unless an earlier one reaches further. */
    public void keepReservedToken(int pool, Token token) {
        reservedTokens.merge(pool, token, (kept, offered) -> endOf(offered) >= endOf(kept) ? offered : kept);
    }

    private static long endOf(Token reserved) {
        Permit permit = Tokens.permitOf(reserved);
        return permit.getContent().getId() + permit.getReserved();
    }

    /** Says that the shard has ended this session, so that the next one is opened. */
    public void ended() {
        ended = true;
    }

    public boolean isEnded() {
        return ended;
    }

    CloseSession.Builder goodbye() {
        return CloseSession.newBuilder().setSession(id()).addAllUnusedContent(contentIds.surrender());
    }
}
