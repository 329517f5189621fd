package io.cairn.consensus.ratis;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientAsynchronousProtocol;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.rpc.CallId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.util.function.CheckedSupplier;
import org.jspecify.annotations.Nullable;

/** Asks the local Ratis server for things, as its client. Every refusal is a failed future. */
final class Requests {
    private static final long TRANSFER_MILLIS = 1000;

    private final ClientId client = ClientId.randomId();
    private final RaftServer.Division division;
    private final RaftGroupId group;

    Requests(RaftServer.Division division) {
        this.division = division;
        this.group = division.getMemberId().getGroupId();
    }

    static List<RaftPeer> peers(Collection<String> names) {
        return names.stream()
                .map(name -> RaftPeer.newBuilder().setId(name).build())
                .toList();
    }

    CompletableFuture<Void> append(Entry entry) {
        RaftClientRequest request = RaftClientRequest.newBuilder()
                .setClientId(client)
                .setServerId(division.getId())
                .setGroupId(group)
                .setCallId(CallId.getAndIncrement())
                .setType(RaftClientRequest.writeRequestType())
                .setMessage(Message.valueOf(entry.encode()))
                .build();
        // The division appends on this thread; the server would block it on a round trip to a pool.
        return ask(() -> ((RaftClientAsynchronousProtocol) division).submitClientRequestAsync(request));
    }

    /** Fails if the members are no longer {@code current}. */
    CompletableFuture<Void> changeMembers(Collection<String> current, Collection<String> wanted) {
        var change = SetConfigurationRequest.Arguments.newBuilder()
                .setMode(SetConfigurationRequest.Mode.COMPARE_AND_SET)
                .setServersInCurrentConf(peers(current))
                .setServersInNewConf(peers(wanted))
                .build();
        var request = new SetConfigurationRequest(client, division.getId(), group, CallId.getAndIncrement(), change);
        return ask(() -> division.getRaftServer().setConfigurationAsync(request));
    }

    /** Ends this member's term, in favour of the successor if there is one. */
    CompletableFuture<Void> stepDown(@Nullable String successor) {
        RaftPeerId peer = successor == null ? null : RaftPeerId.valueOf(successor);
        var request = new TransferLeadershipRequest(
                client, division.getId(), group, CallId.getAndIncrement(), peer, TRANSFER_MILLIS);
        return ask(() -> division.getRaftServer().transferLeadershipAsync(request));
    }

    private static CompletableFuture<Void> ask(
            CheckedSupplier<CompletableFuture<RaftClientReply>, IOException> request) {
        try {
            return request.get()
                    .thenCompose(reply -> reply.isSuccess()
                            ? CompletableFuture.allOf()
                            : CompletableFuture.failedFuture(reply.getException()));
        } catch (IOException | RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }
}
