package io.cairn.protocol.transport;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.Secret;
import io.cairn.protocol.wire.Challenge;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Hello;
import io.cairn.protocol.wire.Proof;
import io.netty.channel.Channel;
import io.netty.channel.DefaultMessageSizeEstimator;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.handler.flush.FlushConsolidationHandler;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.List;

/**
 * How a connection opens: the caller's hello, the node's challenge, the caller's proof, the node's proof.
 *
 * @param binding ties the proofs to this connection's node, so that they cannot be relayed to another
 */
record Handshake(Secret secret, Hello hello, Challenge challenge, ByteString binding) {
    static final long FORMAT = 1;
    static final int TIMEOUT_SECONDS = 10;
    private static final int UNACKNOWLEDGED_MILLIS = 3000;

    enum Side {
        CALLER,
        NODE
    }

    /** Sets up the part of the pipeline that both sides share. */
    static FrameDecoder prepare(Channel channel) {
        FrameDecoder decoder = new FrameDecoder();
        channel.config().setAllocator(EventLoops.BUFFERS);
        // Netty counts a file region as empty, though each one keeps a file open.
        channel.config()
                .setMessageSizeEstimator(() -> part -> part instanceof FileSlice slice
                        ? (int) slice.count()
                        : DefaultMessageSizeEstimator.DEFAULT.newHandle().size(part));
        // Otherwise TCP backs off through a partition, and stays silent for as long again after it has healed.
        channel.config().setOption(EpollChannelOption.TCP_USER_TIMEOUT, UNACKNOWLEDGED_MILLIS);
        // Frames written in one turn of the loop leave in one system call.
        channel.pipeline().addLast(new FlushConsolidationHandler(256, true), decoder);
        return decoder;
    }

    static boolean isLoopback(SocketAddress address) {
        return address instanceof InetSocketAddress inet
                && !inet.isUnresolved()
                && inet.getAddress().isLoopbackAddress();
    }

    /** Under TLS, the node's certificate. On loopback, where both ends see the same one, its address. */
    static ByteString bindingOf(Channel channel, boolean encrypted, SocketAddress node) throws IOException {
        if (encrypted) {
            return Encryption.nodeCertificate(channel);
        }
        InetSocketAddress address = (InetSocketAddress) node;
        return ByteString.copyFromUtf8(NetUtil.toAddressString(address.getAddress()) + " " + address.getPort());
    }

    static void send(Channel channel, MessageLite step) {
        Frame.write(channel, Frame.Kind.HANDSHAKE, FORMAT, step, List.of());
    }

    static <T> T receive(Frame frame, Parser<T> step) throws CairnException {
        if (frame.kind != Frame.Kind.HANDSHAKE) {
            throw new CairnException(ErrorCode.UNAUTHENTICATED, "a connection must authenticate before anything else");
        }
        if (frame.id != FORMAT) {
            throw Frame.malformed("it has wire format " + frame.id + ", and this Cairn speaks format " + FORMAT);
        }
        return frame.header(step);
    }

    static CairnException otherCluster() {
        return new CairnException(
                ErrorCode.UNAUTHENTICATED,
                "the credential is for another cluster than the one at this address. Use this cluster's.");
    }

    Proof prove(Side side) {
        return Proof.newBuilder().setMac(secret.sign(transcript(side))).build();
    }

    boolean proves(Proof proof, Side side) {
        return secret.signed(proof.getMac(), transcript(side));
    }

    private ByteString[] transcript(Side side) {
        return new ByteString[] {
            ByteString.copyFromUtf8(side == Side.CALLER ? "caller" : "node"),
            binding,
            hello.toByteString(),
            challenge.getNonce()
        };
    }
}
