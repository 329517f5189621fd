package io.cairn.node.shard;

import io.cairn.client.cluster.Futures;
import io.cairn.manager.member.Seats;
import io.cairn.metadata.stored.Answer;
import io.cairn.node.backup.Standstill;
import io.cairn.node.link.Peers;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Service;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * One shard's calls to the leaders of the others, on its own loop. It goes by the roster, which is on disk, so shards
 * find each other while there is no manager. A leader that gives no answer is called through a {@link Relay} until it does.
 */
public final class PeerCalls implements io.cairn.metadata.host.Peers {
    static final Duration TIMEOUT = Duration.ofMillis(1400);

    private final Map<Integer, String> leaders = new HashMap<>();
    private final Set<String> silent = new HashSet<>();
    private final Set<String> probed = new HashSet<>();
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
        Futures.when(
                dial(asked, Service.SERVICE_METADATA, shard, request),
                reply -> respond.accept(answer(reply)),
                failure -> {
                    String hint = failure.failure().getLeader();
                    note(asked, failure);
                    if (silent.contains(hint)) {
                        probe(hint, shard);
                        relay(asked, shard, request, respond);
                        return;
                    }
                    turnFrom(asked, shard, failure);
                    if (followsHint && !hint.isEmpty()) {
                        send(shard, request, respond, false);
                    } else {
                        respond.accept(answer(failure));
                    }
                });
    }

    private void relay(String follower, int shard, MetadataRequest request, Consumer<Answer> respond) {
        Futures.when(
                dial(follower, Service.SERVICE_RELAY, shard, request),
                reply -> respond.accept(answer(reply)),
                failure -> {
                    turnFrom(follower, shard, failure);
                    respond.accept(answer(failure));
                });
    }

    private void turnFrom(String asked, int shard, CairnException failure) {
        if (failure.code() == ErrorCode.NOT_LEADER || failure.code() == ErrorCode.UNAVAILABLE) {
            String hint = failure.failure().getLeader();
            leaders.replace(shard, asked, hint.isEmpty() ? memberAfter(asked, shard) : hint);
        }
    }

    /** An empty request changes nothing. */
    private void probe(String member, int shard) {
        if (probed.add(member)) {
            var call = dial(member, Service.SERVICE_METADATA, shard, MetadataRequest.getDefaultInstance());
            Futures.when(call, _ -> silent.remove(member), failure -> note(member, failure));
            Futures.after(call, () -> probed.remove(member));
        }
    }

    private void note(String member, CairnException failure) {
        if (failure.code() == ErrorCode.UNAVAILABLE && !member.isEmpty()) {
            silent.add(member);
        } else {
            silent.remove(member);
        }
    }

    private CompletableFuture<MetadataReply> dial(String member, Service service, int shard, MetadataRequest request) {
        return nodes.endpoint(member, service, shard)
                .map(endpoint -> dialer.call(endpoint, request, MetadataReply.parser(), TIMEOUT))
                .orElseGet(() ->
                        Futures.failed(ErrorCode.UNAVAILABLE, "this node does not know where shard " + shard + " is"));
    }

    private static Answer answer(MetadataReply reply) {
        return Answer.newBuilder().setReply(reply).build();
    }

    private static Answer answer(CairnException failure) {
        return Answer.newBuilder().setFailure(failure.failure()).build();
    }

    private String memberAfter(String member, int shard) {
        List<String> members = Seats.holders(nodes.roster().getNodesList(), shard).stream()
                .map(Node::getName)
                .toList();
        return members.isEmpty() ? "" : members.get((members.indexOf(member) + 1) % members.size());
    }
}
