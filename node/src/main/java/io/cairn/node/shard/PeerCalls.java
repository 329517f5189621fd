package io.cairn.node.shard;

import io.cairn.client.cluster.Futures;
import io.cairn.manager.member.Seats;
import io.cairn.metadata.stored.Answer;
import io.cairn.node.backup.Standstill;
import io.cairn.node.link.Peers;
import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Service;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * One shard's calls to the leaders of the others, on its own loop. It goes by the roster, which is on disk, so shards
 * find each other while there is no manager.
 */
public final class PeerCalls implements io.cairn.metadata.Peers {
    private static final Duration TIMEOUT = Duration.ofMillis(1400);

    private final Map<Integer, String> leaders = new HashMap<>();
    private final Dialer dialer;
    private final Peers nodes;
    private final Standstill standstill;

    public PeerCalls(Dialer dialer, Peers nodes, Standstill standstill) {
        this.dialer = dialer;
        this.nodes = nodes;
        this.standstill = standstill;
    }

    @Override
    public int count() {
        return Math.max(1, nodes.roster().getShards());
    }

    @Override
    public long epoch() {
        return nodes.roster().getEpoch();
    }

    @Override
    public void call(int shard, MetadataRequest request, Consumer<Answer> respond) {
        send(shard, request, answer -> standstill.pass(() -> respond.accept(answer)), true);
    }

    private void send(int shard, MetadataRequest request, Consumer<Answer> respond, boolean followsHint) {
        String asked = leaders.computeIfAbsent(shard, _ -> memberAfter("", shard));
        CompletableFuture<MetadataReply> reply = nodes.endpoint(asked, Service.SERVICE_METADATA, shard)
                .map(leader -> dialer.call(leader, request, MetadataReply.parser(), TIMEOUT))
                .orElseGet(() ->
                        Futures.failed(ErrorCode.UNAVAILABLE, "this node does not know where shard " + shard + " is"));
        Futures.when(
                reply,
                answered ->
                        respond.accept(Answer.newBuilder().setReply(answered).build()),
                failure -> {
                    String hint = failure.failure().getLeader();
                    if (failure.code() == ErrorCode.NOT_LEADER || failure.code() == ErrorCode.UNAVAILABLE) {
                        leaders.replace(shard, asked, hint.isEmpty() ? memberAfter(asked, shard) : hint);
                    }
                    if (followsHint && !hint.isEmpty()) {
                        send(shard, request, respond, false);
                    } else {
                        respond.accept(Answer.newBuilder()
                                .setFailure(failure.failure())
                                .build());
                    }
                });
    }

    private String memberAfter(String member, int shard) {
        List<String> members = Seats.holders(nodes.roster().getNodesList(), shard).stream()
                .map(Node::getName)
                .toList();
        return members.isEmpty() ? "" : members.get((members.indexOf(member) + 1) % members.size());
    }
}
