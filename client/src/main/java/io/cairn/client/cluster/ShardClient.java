package io.cairn.client.cluster;

import io.cairn.protocol.wire.CloseSession;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.OpenSession;
import io.cairn.protocol.wire.RenewSession;
import io.cairn.protocol.wire.ReserveContent;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Requests to one metadata shard, from any thread. The first change opens a session, which makes each run once. */
public final class ShardClient {
    private static final Duration RENEWAL_PERIOD = Duration.ofMinutes(1);
    private static final int CHANGES_IN_FLIGHT = 512;
    private static final int IDS_PER_RESERVATION = 256;

    /** Enough to follow a hint, so that a stale-ok read is fresh whenever there is a leader. */
    private static final int TRIES_FOR_A_LEADER = 3;

    private record Session(RequestWindow window, ContentIds contentIds) {}

    private final ClientLoop loop;
    private final Retrier retrier;
    private final ShardRouter router;
    private final boolean staleOk;
    private final Retrier.Goal reading;
    private final Retrier.Goal changing;
    private @Nullable CompletableFuture<Session> session;

    ShardClient(int shard, ClientLoop loop, Retrier retrier, ShardRouter router, boolean staleOk) {
        this.staleOk = staleOk;
        this.loop = loop;
        this.retrier = retrier;
        this.router = router;
        String leader = "the leader of metadata shard " + shard;
        reading = new Retrier.Goal(leader, false);
        changing = new Retrier.Goal(leader, true);
        loop.every(RENEWAL_PERIOD, this::renew);
    }

    /** Sends the leader a read, or a change that is safe to repeat. */
    public CompletableFuture<MetadataReply> ask(MetadataRequest.Builder request) {
        return loop.submit(() -> retrier.run(reading, attempt -> router.send(request, attempt)));
    }

    /** Sends a read that a follower may answer, if the client allows stale reads and no leader is found. */
    public CompletableFuture<MetadataReply> read(MetadataRequest.Builder request) {
        return loop.submit(() -> retrier.run(
                reading,
                attempt -> router.send(request.setStaleOk(staleOk && attempt.number() > TRIES_FOR_A_LEADER), attempt)));
    }

    /** Sends a change that takes effect exactly once. */
    public CompletableFuture<MetadataReply> change(MetadataRequest.Builder request) {
        return loop.submit(() -> inSession(open -> send(open, request)));
    }

    /** A content id that nobody else has, whose first object may be written at once. */
    public CompletableFuture<Long> reserveContent(int pool) {
        return loop.submit(() -> inSession(open -> open.contentIds().take(pool, () -> {
            MetadataRequest.Builder request = MetadataRequest.newBuilder()
                    .setReserveContent(ReserveContent.newBuilder().setPool(pool).setCount(IDS_PER_RESERVATION));
            return send(open, request).thenApply(MetadataReply::getReserved);
        })));
    }

    /** Ends the session, so that the shard purges what was written for files that never got a name. */
    CompletableFuture<?> close() {
        if (session == null) {
            return Futures.done();
        }
        return session.thenCompose(open -> ask(MetadataRequest.newBuilder()
                .setCloseSession(CloseSession.newBuilder()
                        .setSession(open.window().client())
                        .addAllUnusedContent(open.contentIds().surrender()))));
    }

    private <T> CompletableFuture<T> inSession(Function<Session, CompletableFuture<T>> work) {
        if (session == null || session.isCompletedExceptionally()) {
            session = ask(MetadataRequest.newBuilder().setOpenSession(OpenSession.getDefaultInstance()))
                    .thenApply(reply ->
                            new Session(new RequestWindow(reply.getSession(), CHANGES_IN_FLIGHT), new ContentIds()));
        }
        return session.thenCompose(open -> Forgotten.renewing(work.apply(open), () -> {
            forget(open);
            return inSession(work);
        }));
    }

    private CompletableFuture<MetadataReply> send(Session open, MetadataRequest.Builder request) {
        return open.window()
                .run(id -> retrier.run(
                        changing, attempt -> Forgotten.judge(attempt, router.send(request.setId(id.get()), attempt))));
    }

    private void renew() {
        Session open = openSession();
        if (open != null) {
            RenewSession.Builder renewal =
                    RenewSession.newBuilder().setSession(open.window().client());
            Futures.when(ask(MetadataRequest.newBuilder().setRenewSession(renewal)), reply -> {}, failure -> {
                if (failure.code() == ErrorCode.FORGOTTEN) {
                    forget(open);
                }
            });
        }
    }

    private void forget(Session ended) {
        if (ended.equals(openSession())) {
            session = null;
        }
    }

    private @Nullable Session openSession() {
        return session != null && session.isDone() && !session.isCompletedExceptionally() ? session.join() : null;
    }
}
