package io.cairn.node.shard;

import io.cairn.client.cluster.Futures;
import io.cairn.node.link.Peers;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.transport.Call;
import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.transport.Endpoint;
import io.cairn.protocol.transport.Handler;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Service;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Passes other shards' calls on to this shard's leader. Two leaders that cannot reach each other may both keep their
 * majorities, so no election would end their wait.
 */
public final class Relay implements Handler {
    private final int shard;
    private final Supplier<Optional<String>> leader;
    private final Dialer dialer;
    private final Peers nodes;

    public Relay(int shard, Supplier<Optional<String>> leader, Dialer dialer, Peers nodes) {
        this.shard = shard;
        this.leader = leader;
        this.dialer = dialer;
        this.nodes = nodes;
    }

    @Override
    public void handle(Call call) throws CairnException {
        if (!call.caller().getNode()) {
            throw new CairnException(ErrorCode.EPERM, "only a node may have a call passed on");
        }
        Endpoint target = leader.get()
                .flatMap(name -> nodes.endpoint(name, Service.SERVICE_METADATA, shard))
                .orElseThrow(() -> new CairnException(ErrorCode.UNAVAILABLE, "shard " + shard + " has no leader"));
        Futures.when(
                dialer.call(target, call.request(MetadataRequest.parser()), MetadataReply.parser(), PeerCalls.TIMEOUT),
                call::reply,
                failure -> call.fail(failure.failure()));
    }
}
