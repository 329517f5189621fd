package io.cairn.metadata;

import static io.cairn.protocol.wire.ErrorCode.ELSEWHERE;
import static io.cairn.protocol.wire.ErrorCode.NOT_LEADER;
import static io.cairn.protocol.wire.ErrorCode.UNAVAILABLE;
import static io.cairn.protocol.wire.ErrorCode.WAITING;
import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.metadata.host.Loop;
import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Referral;
import io.cairn.protocol.wire.RequestId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One user of a {@link TestCluster}. It follows referrals and remembers none, so it may start at any shard. */
final class TestClient {
    private static final long TIME_OUT = Duration.ofSeconds(2).toNanos();
    private static final long PAUSE = Duration.ofMillis(20).toNanos();
    private static final int MAX_SOFT_REFERRALS = 3;
    private static final Set<ErrorCode> PASSING = EnumSet.of(WAITING, UNAVAILABLE, NOT_LEADER);

    /** Those of the latest request. */
    final List<Referral> referrals = new ArrayList<>();

    /** By shard, once it keeps leases. It then names itself as the holder. */
    final Map<Integer, Poller> pollers = new HashMap<>();

    private final TestCluster cluster;
    private final Identity user;
    private final List<Long> sessions = new ArrayList<>();
    private long sequence;

    TestClient(TestCluster cluster, Identity user) {
        this.cluster = cluster;
        this.user = user;
        for (int shard = 1; shard <= cluster.shards.size(); shard++) {
            CompletableFuture<Answer> opened = new CompletableFuture<>();
            persist(shard, Commands.parse("open_session {}").build(), opened::complete);
            sessions.add(cluster.await(opened).getReply().getSession());
        }
    }

    long session(int shard) {
        return sessions.get(shard - 1);
    }

    void lease() {
        for (int shard = 1; shard <= sessions.size(); shard++) {
            pollers.computeIfAbsent(shard, id -> new Poller(cluster.shard(id), user, session(id)))
                    .resume();
        }
    }

    /** Starts at the root's shard. */
    Answer call(String command) {
        return cluster.await(send(Defaults.ROOT_SHARD, Commands.parse(command).build()));
    }

    /** For a command that must succeed. */
    MetadataReply ask(String command) {
        Answer answer = call(command);
        assertThat(answer.hasReply()).as("%s: %s", command, answer.getFailure()).isTrue();
        return answer.getReply();
    }

    long inodeAt(String path) {
        return ask("lstat " + path).getAttributes().getInode();
    }

    CompletableFuture<Answer> send(int shard, MetadataRequest request) {
        referrals.clear();
        CompletableFuture<Answer> answer = new CompletableFuture<>();
        follow(shard, request, 0, answer);
        return answer;
    }

    private void follow(int shard, MetadataRequest request, int hops, CompletableFuture<Answer> result) {
        MetadataRequest.Builder addressed = request.toBuilder()
                .setId(RequestId.newBuilder().setClient(session(shard)).setSequence(++sequence))
                .setHolder(pollers.isEmpty() ? 0 : session(shard));
        persist(shard, addressed.build(), answer -> {
            Referral referral = answer.getFailure().getReferral();
            if (answer.getFailure().getCode() != ELSEWHERE || referral.getShard() > sessions.size()) {
                if (!pollers.isEmpty()) {
                    pollers.get(shard).saw(answer.getReply());
                }
                result.complete(answer);
                return;
            }
            referrals.add(referral);
            boolean insist = request.getDecideHere() || referral.getBinding() || hops >= MAX_SOFT_REFERRALS;
            MetadataRequest next = request.toBuilder().setDecideHere(insist).build();
            cluster.loop.after(
                    hops < MAX_SOFT_REFERRALS ? 0 : PAUSE, () -> follow(referral.getShard(), next, hops + 1, result));
        });
    }

    /** Asks one shard until it has a definite answer. */
    private void persist(int shard, MetadataRequest request, Consumer<Answer> respond) {
        CompletableFuture<Answer> attempt = new CompletableFuture<>();
        Loop.Timer timer = cluster.loop.after(TIME_OUT, () -> {
            if (attempt.cancel(false)) {
                persist(shard, request, respond);
            }
        });
        cluster.send(shard, user, request, answer -> {
            if (attempt.complete(answer)) {
                timer.cancel();
                if (PASSING.contains(answer.getFailure().getCode())) {
                    cluster.loop.after(PAUSE, () -> persist(shard, request, respond));
                } else {
                    respond.accept(answer);
                }
            }
        });
    }
}
