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
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.handler.flush.FlushConsolidationHandler;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.util.List;

/**
 * How a connection opens: the caller's hello, the node's challenge, the caller's proof, the node's proof. The proofs
 * cover the node's address, so a program that holds a stopped node's port cannot relay them to another node.
 */
record Handshake(Secret secret, Hello hello, Challenge challenge, InetSocketAddress node) {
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
        // Otherwise TCP backs off through a partition, and stays silent for as long again after it has healed.
        channel.config().setOption(EpollChannelOption.TCP_USER_TIMEOUT, UNACKNOWLEDGED_MILLIS);
        // Frames written in one turn of the loop leave in one system call.
        channel.pipeline().addLast(new FlushConsolidationHandler(256, true), decoder);
        return decoder;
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

    Proof prove(Side side) {
        return Proof.newBuilder().setMac(secret.sign(transcript(side))).build();
    }

    boolean proves(Proof proof, Side side) {
        return secret.signed(proof.getMac(), transcript(side));
    }

    private ByteString[] transcript(Side side) {
        String address = NetUtil.toAddressString(node.getAddress()) + " " + node.getPort();
        return new ByteString[] {
            ByteString.copyFromUtf8(side + " " + address), hello.toByteString(), challenge.getNonce()
        };
    }
}
