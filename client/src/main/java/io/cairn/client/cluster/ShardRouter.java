package io.cairn.client.cluster;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.transport.Endpoint;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Service;
import io.cairn.protocol.wire.Shard;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Sends one attempt at a request to the member of a shard that most likely leads it, and learns from the outcome. */
final class ShardRouter {
    /** A leader that is merely slow is found again through a hint, and then waits on the same request. */
    private static final Duration ATTEMPT_TIMEOUT = Duration.ofSeconds(1);
    /** Followers name a frozen leader until they have elected another. */
    private static final long DISTRUST_NANOS = Duration.ofMillis(1500).toNanos();

    private final int shard;
    private final Dialer dialer;
    private final MapCache maps;
    private String leader = "";
    private String silent = "";
    private long silentAt;

    ShardRouter(int shard, Dialer dialer, MapCache maps) {
        this.shard = shard;
        this.dialer = dialer;
        this.maps = maps;
    }

    CompletableFuture<MetadataReply> send(MetadataRequest.Builder request, Retrier.Attempt attempt) {
        ClusterMap map = maps.current();
        Shard known = map.shards().get(shard);
        List<String> members = known == null ? List.of() : known.getMembersList();
        if (!map.nodes().containsKey(leader) && !members.isEmpty()) {
            leader = members.get(0);
        }
        Node node = map.nodes().get(leader);
        if (node == null) {
            return Futures.failed(ErrorCode.UNAVAILABLE, "the shard has no members yet");
        }
        CompletableFuture<MetadataReply> reply = new CompletableFuture<>();
        Futures.when(
                dialer.call(
                        Endpoint.of(node, Service.SERVICE_METADATA, shard),
                        request.setEpoch(map.epoch()).build(),
                        MetadataReply.parser(),
                        attempt.atMost(ATTEMPT_TIMEOUT)),
                reply::complete,
                failure -> {
                    learn(node.getName(), members, failure);
                    reply.completeExceptionally(failure);
                });
        return reply;
    }

    private void learn(String asked, List<String> members, CairnException failure) {
        if (!Retrier.isPassing(failure) || !asked.equals(leader) || members.isEmpty()) {
            return;
        }
        if (failure.code() == ErrorCode.UNAVAILABLE) {
            silent = asked;
            silentAt = System.nanoTime();
        }
        String hint = failure.failure().getLeader();
        if (!hint.isEmpty() && isTrusted(hint)) {
            leader = hint;
            return;
        }
        int place = members.indexOf(asked);
        leader = members.get((place + 1) % members.size());
        if (!isTrusted(leader)) {
            leader = members.get((place + 2) % members.size());
        }
    }

    private boolean isTrusted(String member) {
        return !member.equals(silent) || System.nanoTime() - silentAt > DISTRUST_NANOS;
    }
}
