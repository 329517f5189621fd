package io.cairn.protocol.transport;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.auth.Secret;
import io.cairn.protocol.wire.Challenge;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Hello;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.Proof;
import io.cairn.protocol.wire.Service;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The node's side of a {@link Handshake}. It ends by moving the connection to the unit that the caller named. */
@SuppressWarnings("FutureReturnValueIgnored") // Each step that can fail has a listener or ends in closing.
final class Admission extends ChannelInboundHandlerAdapter {
    private final Server server;
    private final ClusterKey key;
    private final FrameDecoder decoder;
    private @Nullable Handshake handshake;
    private boolean encrypted;
    private boolean admitted;
    private boolean refused;

    Admission(Server server, ClusterKey key, FrameDecoder decoder) {
        this.server = server;
        this.key = key;
        this.decoder = decoder;
    }

    void noteEncrypted() {
        encrypted = true;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        Runnable closeIfSilent = () -> {
            if (!admitted) {
                context.close();
            }
        };
        context.executor().schedule(closeIfSilent, Handshake.TIMEOUT_SECONDS, TimeUnit.SECONDS);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) throws IOException {
        Frame frame = (Frame) message;
        if (admitted || refused) {
            context.close();
        } else if (handshake == null) {
            handshake = challenge(context.channel(), Handshake.receive(frame, Hello.parser()));
        } else {
            admit(context.channel(), handshake, Handshake.receive(frame, Proof.parser()));
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        refused = true;
        Server.refuse(context.channel(), cause);
    }

    private Handshake challenge(Channel channel, Hello hello) throws IOException {
        if (!encrypted && !mayBePlain(channel)) {
            throw new CairnException(
                    ErrorCode.UNAUTHENTICATED,
                    "this node takes no plain text here. Set tls.on.loopback=true in the credential.");
        }
        if (!hello.getCluster().equals(key.cluster())) {
            throw Handshake.otherCluster();
        }
        Challenge challenge =
                Challenge.newBuilder().setNonce(Secret.randomBytes()).build();
        Handshake.send(channel, challenge);
        ByteString binding = Handshake.bindingOf(channel, encrypted, channel.localAddress());
        return new Handshake(key.secretOf(hello.getIdentity()), hello, challenge, binding);
    }

    private boolean mayBePlain(Channel channel) {
        return !key.tlsOnLoopback()
                && Handshake.isLoopback(channel.localAddress())
                && Handshake.isLoopback(channel.remoteAddress());
    }

    private void admit(Channel channel, Handshake begun, Proof proof) throws CairnException {
        if (!begun.proves(proof, Handshake.Side.CALLER)) {
            throw new CairnException(
                    ErrorCode.UNAUTHENTICATED,
                    "the credential is damaged, or was not issued by this cluster. Ask for a new one.");
        }
        Identity caller = identityOf(begun.hello());
        server.revocations().check(caller);
        if ((caller.getInvitation() != 0) != (begun.hello().getService() == Service.SERVICE_JOIN)) {
            throw new CairnException(
                    ErrorCode.UNAUTHENTICATED, "a node joins with a token, which is good for nothing else.");
        }
        Server.Route route =
                server.route(begun.hello().getService(), begun.hello().getUnit());
        if (route == null) {
            throw new CairnException(ErrorCode.UNAVAILABLE, "the node is starting, or no longer has this role");
        }
        admitted = true;
        channel.deregister()
                .addListener(left -> route.loop().register(channel).addListener(arrived -> {
                    if (arrived.isSuccess()) {
                        route.connections().add(channel);
                        decoder.authenticated();
                        channel.pipeline()
                                .replace(
                                        this,
                                        null,
                                        new InboundConnection(channel, caller, server.revocations(), route.handler()));
                        // The caller is silent until it has this proof, so no request can arrive during the move.
                        Handshake.send(channel, begun.prove(Handshake.Side.NODE));
                    }
                }));
    }

    private static Identity identityOf(Hello hello) throws CairnException {
        try {
            return Identity.parseFrom(hello.getIdentity());
        } catch (InvalidProtocolBufferException e) {
            throw Frame.malformed("its identity cannot be decoded");
        }
    }
}
