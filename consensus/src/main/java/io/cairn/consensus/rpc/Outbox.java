package io.cairn.consensus.rpc;

import io.cairn.consensus.Transport;
import io.cairn.consensus.rpc.Envelope.Kind;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Collection;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionReplyProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftServerRpc;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;
import org.jspecify.annotations.Nullable;

/** Sends one member's requests. The transport owns addresses and connections, so Ratis's calls about them are idle. */
final class Outbox implements RaftServerRpc {
    static final Duration TIMEOUT = Duration.ofSeconds(2);
    static final Duration RETRY = Duration.ofMillis(50);

    /** The answer to a checkpoint's last piece waits until all of it is synced. */
    private static final Duration INSTALL_TIMEOUT = Duration.ofSeconds(30);

    private final int group;
    private final Transport transport;
    private final LocalMember member;

    Outbox(int group, Transport transport, LocalMember member) {
        this.group = group;
        this.transport = transport;
        this.member = member;
    }

    CompletableFuture<byte[]> send(Kind kind, RaftRpcRequestProto header, MessageLite request) throws IOException {
        return transport.send(header.getReplyId().toStringUtf8(), Envelope.encode(kind, group, request));
    }

    private byte[] call(Kind kind, RaftRpcRequestProto header, MessageLite request) throws IOException {
        CompletableFuture<byte[]> reply = send(kind, header, request);
        try {
            return reply.get((kind == Kind.INSTALL ? INSTALL_TIMEOUT : TIMEOUT).toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        } catch (ExecutionException | TimeoutException | CancellationException e) {
            throw new IOException(header.getReplyId().toStringUtf8() + " did not answer: " + e, e);
        } finally {
            reply.cancel(false);
        }
    }

    @Override
    public AppendEntriesReplyProto appendEntries(AppendEntriesRequestProto request) throws IOException {
        return AppendEntriesReplyProto.parseFrom(call(Kind.APPEND, request.getServerRequest(), request));
    }

    /**
     * Keeps asking, so that a member which is starting votes as soon as it can. It gives up soon after the candidacy
     * ends, since Ratis answers a rival only when one of these calls has returned.
     */
    @Override
    public RequestVoteReplyProto requestVote(RequestVoteRequestProto request) throws IOException {
        CompletableFuture<byte[]> reply = send(Kind.VOTE, request.getServerRequest(), request);
        try {
            member.campaigning();
            while (member.isCandidate()) {
                try {
                    return RequestVoteReplyProto.parseFrom(reply.get(RETRY.toNanos(), TimeUnit.NANOSECONDS));
                } catch (TimeoutException _) {
                    // Still waiting: Ratis ends the round with an interrupt.
                } catch (ExecutionException | CancellationException _) {
                    Thread.sleep(RETRY);
                    reply = send(Kind.VOTE, request.getServerRequest(), request);
                }
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        } finally {
            reply.cancel(false);
        }
        throw new IOException("the election is over");
    }

    @Override
    public InstallSnapshotReplyProto installSnapshot(InstallSnapshotRequestProto request) throws IOException {
        return InstallSnapshotReplyProto.parseFrom(call(Kind.INSTALL, request.getServerRequest(), request));
    }

    @Override
    public StartLeaderElectionReplyProto startLeaderElection(StartLeaderElectionRequestProto request)
            throws IOException {
        return StartLeaderElectionReplyProto.parseFrom(call(Kind.TAKE_OVER, request.getServerRequest(), request));
    }

    @Override
    public RpcType getRpcType() {
        return new TransportRpcType();
    }

    @Override
    public @Nullable InetSocketAddress getInetSocketAddress() {
        return null;
    }

    @Override
    public void addRaftPeers(Collection<RaftPeer> peers) {}

    @Override
    public void handleException(RaftPeerId peer, Exception e, boolean reconnect) {}

    @Override
    public void start() {}

    @Override
    public void close() {}
}
