package io.cairn.client.cluster;

import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.OpenSession;
import io.cairn.protocol.wire.RenewSession;
import io.cairn.protocol.wire.RequestId;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Requests to one metadata shard, from any thread. The first change opens a session, which makes each run once. */
public final class ShardClient {
    private static final Duration RENEWAL_PERIOD = Duration.ofMinutes(1);
    /** Enough to follow a hint, so that a stale-ok read is fresh whenever there is a leader. */
    private static final int TRIES_FOR_A_LEADER = 3;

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
        return loop.submit(() -> session()
                .thenCompose(open -> Forgotten.renewing(open.change(request), () -> {
                    open.ended();
                    return change(request);
                })));
    }

    CompletableFuture<Session> session() {
        if (session == null
                || session.isCompletedExceptionally()
                || (session.isDone() && session.join().isEnded())) {
            session = ask(MetadataRequest.newBuilder().setOpenSession(OpenSession.getDefaultInstance()))
                    .thenApply(reply -> new Session(reply.getSession(), this::send));
        }
        return session;
    }

    /** Ends the session, so that the shard purges what was written for files that never got a name. */
    CompletableFuture<?> close() {
        return session == null
                ? Futures.done()
                : session.thenCompose(open -> ask(MetadataRequest.newBuilder().setCloseSession(open.goodbye())));
    }

    private CompletableFuture<MetadataReply> send(MetadataRequest.Builder request, Supplier<RequestId> id) {
        return retrier.run(
                changing, attempt -> Forgotten.judge(attempt.number(), router.send(request.setId(id.get()), attempt)));
    }

    private void renew() {
        if (session == null || !session.isDone() || session.isCompletedExceptionally()) {
            return;
        }
        Session open = session.join();
        RenewSession.Builder renewal = RenewSession.newBuilder().setSession(open.id());
        Futures.when(ask(MetadataRequest.newBuilder().setRenewSession(renewal)), reply -> {}, failure -> {
            if (failure.code() == ErrorCode.FORGOTTEN) {
                open.ended();
            }
        });
    }
}
