package io.cairn.client.cluster;

import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.OpenSession;
import io.cairn.protocol.wire.RenewSession;
import io.cairn.protocol.wire.RequestId;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Requests to one metadata shard, from any thread. A session is opened when it is needed, and closed when it is idle. */
public final class ShardClient {
    static final Duration RENEWAL_PERIOD = Duration.ofMinutes(1);
    /** Enough to follow a hint, so that a stale-ok read is fresh whenever there is a leader. */
    private static final int TRIES_FOR_A_LEADER = 3;

    private final ClientLoop loop;
    private final Retrier retrier;
    private final ShardLeader leader;
    private final boolean staleOk;
    private final Retrier.Goal reading;
    private final Retrier.Goal changing;
    private @Nullable CompletableFuture<Session> session;

    /** Whether the session has been asked for since its last renewal. */
    private boolean used;

    ShardClient(int shard, ClientLoop loop, Retrier retrier, ShardLeader leader, boolean staleOk) {
        this.staleOk = staleOk;
        this.loop = loop;
        this.retrier = retrier;
        this.leader = leader;
        String name = "the leader of metadata shard " + shard;
        reading = new Retrier.Goal(name, false);
        changing = new Retrier.Goal(name, true);
    }

    /** Sends the leader a read, or a change that is safe to repeat. */
    public CompletableFuture<MetadataReply> ask(MetadataRequest.Builder request) {
        return run(attempt -> leader.send(request, attempt));
    }

    /** As {@link #ask}, for what concerns this shard's own part, wherever the request's paths lead. */
    public CompletableFuture<MetadataReply> decide(MetadataRequest.Builder request) {
        return ask(request.setDecideHere(true));
    }

    /** Sends a read that a follower may answer, if the client allows stale reads and no leader is found. */
    public CompletableFuture<MetadataReply> read(MetadataRequest.Builder request) {
        return run(
                attempt -> leader.send(request.setStaleOk(staleOk && attempt.number() > TRIES_FOR_A_LEADER), attempt));
    }

    CompletableFuture<Session> session() {
        used = true;
        if (session == null
                || session.isCompletedExceptionally()
                || (session.isDone() && session.join().isEnded())) {
            session = ask(MetadataRequest.newBuilder()
                            .setOpenSession(OpenSession.newBuilder().setProcess(ThisProcess.DESCRIPTION)))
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

    /** Called once in each period. */
    void renewOrClose() {
        if (session == null || !session.isDone() || session.isCompletedExceptionally()) {
            return;
        }
        Session open = session.join();
        if (!used && !open.isBusy()) {
            open.ended();
            Futures.background(close());
            session = null;
            return;
        }
        used = false;
        RenewSession.Builder renewal = RenewSession.newBuilder().setSession(open.id());
        Futures.when(ask(MetadataRequest.newBuilder().setRenewSession(renewal)), reply -> {}, failure -> {
            if (failure.code() == ErrorCode.FORGOTTEN) {
                open.ended();
            }
        });
    }

    private CompletableFuture<MetadataReply> run(Function<Retrier.Attempt, CompletableFuture<MetadataReply>> attempt) {
        return loop.submit(() -> retrier.run(reading, attempt));
    }

    private CompletableFuture<MetadataReply> send(MetadataRequest.Builder request, Supplier<RequestId> id) {
        return retrier.run(
                changing, attempt -> Forgotten.judge(attempt.number(), leader.send(request.setId(id.get()), attempt)));
    }
}
