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
final class ShardLeader {
    /** A leader that is merely slow is found again through a hint, and then waits on the same request. */
    private static final Duration ATTEMPT_TIMEOUT = Duration.ofSeconds(1);

    private final int shard;
    private final Dialer dialer;
    private final MapCache maps;
    private String leader = "";

    ShardLeader(int shard, Dialer dialer, MapCache maps) {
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
                        request.setTrace(attempt.trace()).build(),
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
        boolean leads = !Retrier.isPassing(failure) || failure.code() == ErrorCode.WAITING;
        if (leads || !asked.equals(leader) || members.isEmpty()) {
            return;
        }
        String hint = failure.failure().getLeader();
        leader = hint.isEmpty() ? members.get((members.indexOf(asked) + 1) % members.size()) : hint;
    }
}
