package io.cairn.node.raft;

import com.google.protobuf.Empty;
import io.cairn.consensus.GroupHost;
import io.cairn.consensus.Transport;
import io.cairn.node.link.Peers;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.Audience;
import io.cairn.protocol.transport.Call;
import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.transport.Endpoint;
import io.cairn.protocol.transport.Reply;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.RaftCall;
import io.cairn.protocol.wire.Service;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Carries Raft's messages as the payloads of {@code SERVICE_RAFT} calls, whose unit is the group. Ratis would follow any
 * leader that reached it, so a message is delivered only to the member that it is for, and never across a restore or
 * from a founding that was given up.
 */
final class RaftBridge implements Transport {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private final int group;
    private final RaftCall self;
    private final Dialer dialer;
    private final Peers peers;

    RaftBridge(int group, RaftCall self, Dialer dialer, Peers peers) {
        this.group = group;
        this.self = self;
        this.dialer = dialer;
        this.peers = peers;
    }

    @Override
    public CompletableFuture<byte[]> send(String member, byte[] message) {
        Optional<Endpoint> to = peers.replicationEndpoint(member, Service.SERVICE_RAFT, group);
        if (to.isEmpty()) {
            return CompletableFuture.failedFuture(
                    new CairnException(ErrorCode.UNAVAILABLE, "the address of " + member + " is not known yet"));
        }
        CompletableFuture<Reply<Empty>> call = dialer.call(
                to.get(),
                self.toBuilder().setMember(member).build(),
                List.of(Unpooled.wrappedBuffer(message)),
                Empty.parser(),
                TIMEOUT);
        // The copy is the caller's to cancel: cancelling this stage would leave the reply's payload unreleased.
        return call.thenApply(RaftBridge::takeBytes).copy();
    }

    private static byte[] takeBytes(Reply<Empty> reply) {
        try {
            return ByteBufUtil.getBytes(reply.payload());
        } finally {
            reply.payload().release();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback handles both outcomes.
    void deliver(Call call, GroupHost host) throws CairnException {
        Audience.NODES.require(call.caller());
        if (!call.request(RaftCall.parser()).equals(self)) {
            throw new CairnException(
                    ErrorCode.UNAVAILABLE,
                    "the message is not for %s, or a restore has come between".formatted(self.getMember()));
        }
        host.receive(ByteBufUtil.getBytes(call.payload())).whenComplete((reply, failure) -> {
            if (failure == null) {
                call.reply(Empty.getDefaultInstance(), List.of(Unpooled.wrappedBuffer(reply)));
            } else {
                call.fail(ErrorCode.UNAVAILABLE, failure.toString());
            }
        });
    }
}
