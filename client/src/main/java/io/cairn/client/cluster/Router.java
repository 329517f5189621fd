package io.cairn.client.cluster;

import io.cairn.client.route.Hints;
import io.cairn.client.route.Target;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.map.Births;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Referral;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Takes each request to the metadata shard that decides it. A shard is asked until it gives a definite answer, so a
 * change moves on, under a new id, only once it can never run where it was.
 */
public final class Router {
    /** Names that are on their way can send a request back and forth, so the next shard then decides it. */
    private static final int REFERRALS_BEFORE_INSISTING = 3;

    private static final int REFERRALS_WITHOUT_PAUSE = 5;
    private static final long LONGEST_PAUSE_MILLIS = 100;
    private static final int LOOKS_FOR_A_SHARD = 20;

    /** A reply, and the shard that gave it. */
    public record Answer(int shard, MetadataReply reply) {
        /** Where the inode lives that the reply is about. */
        public int home() {
            Attributes attributes = reply.getAttributes();
            return attributes.getShard() == 0 ? shard : attributes.getShard();
        }
    }

    private final Backend backend;
    private final Hints hints = new Hints();

    public Router(Backend backend) {
        this.backend = backend;
    }

    /** Sends a read, or a change that is safe to repeat. For any thread. */
    public CompletableFuture<MetadataReply> ask(MetadataRequest.Builder request) {
        return backend.submit(() -> follow(request, shard -> noting(shard, request, backend.ask(shard, request))));
    }

    /** Sends a read that a follower may answer, if the client allows stale reads. For any thread. */
    public CompletableFuture<MetadataReply> read(MetadataRequest.Builder request) {
        return backend.submit(() -> follow(request, shard -> noting(shard, request, backend.read(shard, request))));
    }

    /** As {@link #read}, and tells who answered. For any thread. */
    public CompletableFuture<Answer> locate(MetadataRequest.Builder request) {
        return backend.submit(() -> follow(
                request,
                shard -> noting(shard, request, backend.read(shard, request))
                        .thenApply(reply -> new Answer(shard, reply))));
    }

    /** Sends a change that takes effect exactly once. For any thread. */
    public CompletableFuture<MetadataReply> change(MetadataRequest.Builder request) {
        return backend.submit(() -> follow(request, shard -> noting(shard, request, changeAt(shard, request))));
    }

    /** Sends a change to one shard, whose referral is a failure. For any thread. */
    public CompletableFuture<MetadataReply> change(int shard, MetadataRequest.Builder request) {
        return backend.submit(() -> changeAt(shard, request));
    }

    /** Where an inode most likely lives. */
    public int shardOf(long inode) {
        return orRoot(hints.shardOf(inode));
    }

    public int shardOf(Target target) {
        return orRoot(hints.shardOf(target));
    }

    /** Learns where the inodes of a reply live. */
    public void note(int shard, MetadataRequest.Builder request, MetadataReply reply) {
        if (reply.hasAdvice()) {
            hints.referred(Target.of(request), reply.getAdvice());
        }
        hints.answered(shard, reply, request.getHolder() != 0);
    }

    /** Has a request put to one shard after another, as they refer it. {@code send} asks one until that answers. */
    public <T extends @Nullable Object> CompletableFuture<T> follow(
            MetadataRequest.Builder request, int first, IntFunction<CompletableFuture<T>> send) {
        return new Journey<>(request, send).visit(first);
    }

    private <T> CompletableFuture<T> follow(MetadataRequest.Builder request, IntFunction<CompletableFuture<T>> send) {
        return follow(request, shardOf(Target.of(request)), send);
    }

    private CompletableFuture<MetadataReply> changeAt(int shard, MetadataRequest.Builder request) {
        return backend.session(shard)
                .thenCompose(session -> Forgotten.renewing(session.change(request), () -> {
                    session.ended();
                    return changeAt(shard, request);
                }));
    }

    private CompletableFuture<MetadataReply> noting(
            int shard, MetadataRequest.Builder request, CompletableFuture<MetadataReply> sent) {
        return sent.thenApply(reply -> {
            note(shard, request, reply);
            return reply;
        });
    }

    /** A hint may outlive its shard, as after a restore. The first shard is always there. */
    private int orRoot(int shard) {
        return shard == Defaults.ROOT_SHARD || backend.hasShard(shard) ? shard : Defaults.ROOT_SHARD;
    }

    private final class Journey<T extends @Nullable Object> {
        private final MetadataRequest.Builder request;
        private final IntFunction<CompletableFuture<T>> send;
        private int referrals;
        private long deadline;

        Journey(MetadataRequest.Builder request, IntFunction<CompletableFuture<T>> send) {
            this.request = request;
            this.send = send;
        }

        CompletableFuture<T> visit(int shard) {
            CompletableFuture<T> answer = send.apply(shard);
            return answer.exceptionallyCompose(thrown -> {
                CairnException failure = CairnException.from(thrown);
                return failure.code() == ErrorCode.ELSEWHERE
                        ? moveOn(failure.failure().getReferral())
                        : answer;
            });
        }

        private CompletableFuture<T> moveOn(Referral referral) {
            Target target = Target.of(request);
            hints.referred(target, referral);
            if (++referrals == 1) {
                deadline = backend.nanoTime() + backend.timeout().toNanos();
            } else if (backend.nanoTime() - deadline > 0) {
                return Futures.failed(
                        ErrorCode.UNAVAILABLE,
                        "gave up following the metadata shards, which keep referring to one another. Nothing was"
                                + " changed. Run 'cairn status' to see what is wrong.");
            }
            // These are of the session with the last shard.
            request.clearId().clearHolder().clearReleases();
            request.setDecideHere(referral.getBinding() || referrals >= REFERRALS_BEFORE_INSISTING);
            if (referral.getShard() == Births.shardOf(target.base()) && !backend.hasShard(referral.getShard())) {
                return visitIfItExists(referral.getShard(), LOOKS_FOR_A_SHARD);
            }
            if (referrals <= REFERRALS_WITHOUT_PAUSE) {
                return visit(referral.getShard());
            }
            long millis = Math.min(LONGEST_PAUSE_MILLIS, 1L << Math.min(referrals - REFERRALS_WITHOUT_PAUSE, 10));
            return backend.delay(Duration.ofMillis(millis)).thenCompose(paused -> visit(referral.getShard()));
        }

        /** Any number names a shard, also one that no inode ever had. */
        private CompletableFuture<T> visitIfItExists(int shard, int looksLeft) {
            if (backend.hasShard(shard)) {
                return visit(shard);
            }
            return looksLeft == 0
                    ? Futures.failed(ErrorCode.ESTALE, "no inode has this number")
                    : backend.delay(Duration.ofMillis(LONGEST_PAUSE_MILLIS))
                            .thenCompose(paused -> visitIfItExists(shard, looksLeft - 1));
        }
    }
}
