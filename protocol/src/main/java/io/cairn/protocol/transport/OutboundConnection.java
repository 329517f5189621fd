package io.cairn.protocol.transport;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.auth.Secret;
import io.cairn.protocol.wire.Challenge;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Failure;
import io.cairn.protocol.wire.Hello;
import io.cairn.protocol.wire.Proof;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.util.ReferenceCounted;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The caller's end of a connection: its side of the {@link Handshake}, and the calls that await an answer. */
@SuppressWarnings("FutureReturnValueIgnored") // Nothing is left to do if closing fails.
final class OutboundConnection extends ChannelInboundHandlerAdapter {
    private static final long HANDSHAKE_NANOS = TimeUnit.SECONDS.toNanos(Handshake.TIMEOUT_SECONDS);
    private static final long IDLE_NANOS = TimeUnit.MINUTES.toNanos(5);
    /** Far more than callers keep in flight, so only a peer that has stopped reading gets here. */
    private static final long MAX_UNSENT_BYTES = 256 << 20;

    record Awaited<T>(Parser<T> parser, long deadline, CompletableFuture<Reply<T>> future) {
        /** Whether the caller took the reply, and with it the payload. */
        boolean accepts(Frame frame) {
            try {
                return future.complete(new Reply<>(frame.header(parser), frame.payload));
            } catch (CairnException undecodable) {
                future.completeExceptionally(undecodable);
            } catch (RuntimeException | Error e) {
                // Such as a clash of libraries. Nothing awaits the call any more, so it would never end.
                future.completeExceptionally(e);
            }
            return false;
        }
    }

    private record Unsent(Frame.Kind kind, long id, MessageLite header, List<? extends ReferenceCounted> payload) {}

    private final Endpoint endpoint;
    private final Channel channel;
    private final FrameDecoder decoder;
    private final Secret secret;
    private final Hello hello;
    private final boolean encrypted;
    private final AtomicBoolean clusterFound;
    private final Runnable onClosed;
    private final Map<Long, Awaited<?>> awaited = new HashMap<>();
    private final List<Unsent> beforeHandshake = new ArrayList<>();
    private final long openedAt = System.nanoTime();

    private @Nullable Handshake handshake;
    private boolean authenticated;
    private boolean closed;
    private long lastId;
    private long heldBytes;
    private long usedAt = openedAt;
    private long heardAt = openedAt;
    private boolean used;

    /** @param clusterFound is set by the first of a dialer's connections whose node proves itself */
    OutboundConnection(
            Endpoint endpoint,
            Channel channel,
            Credential credential,
            boolean encrypted,
            AtomicBoolean clusterFound,
            Runnable onClosed) {
        this.endpoint = endpoint;
        this.channel = channel;
        this.decoder = Handshake.prepare(channel);
        this.secret = credential.secret();
        this.encrypted = encrypted;
        this.clusterFound = clusterFound;
        this.onClosed = onClosed;
        this.hello = Hello.newBuilder()
                .setCluster(credential.cluster())
                .setIdentity(credential.identity())
                .setNonce(Secret.randomBytes())
                .setService(endpoint.service())
                .setUnit(endpoint.unit())
                .build();
    }

    /** Sends a call, or a notice if nothing is awaited. */
    void send(MessageLite header, List<? extends ReferenceCounted> payload, @Nullable Awaited<?> answer) {
        used = true;
        long id = ++lastId;
        Frame.Kind kind = answer == null ? Frame.Kind.NOTICE : Frame.Kind.CALL;
        if (answer != null) {
            awaited.put(id, answer);
        }
        if (authenticated) {
            Frame.write(channel, kind, id, header, payload);
        } else {
            beforeHandshake.add(new Unsent(kind, id, header, payload));
            heldBytes += header.getSerializedSize() + Frame.length(payload);
        }
        if ((authenticated ? channel.bytesBeforeWritable() : heldBytes) > MAX_UNSENT_BYTES) {
            close(unavailable("has stopped reading"));
        }
    }

    /** Fails the calls whose time is up, and closes a connection that is stuck or unused. */
    void expire(long now) {
        List<Awaited<?>> late = new ArrayList<>();
        awaited.values().removeIf(call -> now - call.deadline() >= 0 && late.add(call));
        late.forEach(call -> call.future().completeExceptionally(unavailable("did not answer in time")));
        if (used || !awaited.isEmpty()) {
            used = false;
            usedAt = now;
        }
        if (authenticated ? now - usedAt > IDLE_NANOS : now - openedAt > HANDSHAKE_NANOS) {
            close(unavailable("did not answer in time"));
        }
    }

    void close(CairnException why) {
        if (closed) {
            return;
        }
        closed = true;
        onClosed.run();
        if (channel.isRegistered()) {
            channel.close();
        }
        beforeHandshake.forEach(frame -> frame.payload().forEach(ReferenceCounted::release));
        beforeHandshake.clear();
        List<Awaited<?>> unanswered = List.copyOf(awaited.values());
        awaited.clear();
        unanswered.forEach(call -> call.future().completeExceptionally(why));
    }

    CairnException unavailable(String what) {
        return new CairnException(ErrorCode.UNAVAILABLE, "the node at " + endpoint + " " + what);
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        // TLS holds this back until it has verified the node.
        Handshake.send(channel, hello);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) throws IOException {
        Frame frame = (Frame) message;
        Awaited<?> call = frame.kind == Frame.Kind.REPLY && authenticated ? awaited.remove(frame.id) : null;
        if (call != null && call.accepts(frame)) {
            return;
        }
        frame.payload.release();
        if (frame.kind == Frame.Kind.FAILURE) {
            receiveFailure(frame.id, new CairnException(frame.header(Failure.parser())));
        } else if (!authenticated) {
            continueHandshake(frame);
        } else if (frame.kind != Frame.Kind.REPLY) {
            throw Frame.malformed("a caller takes no " + frame.kind + " frame");
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        heardAt = System.nanoTime();
        context.fireChannelReadComplete();
    }

    long heardAt() {
        return heardAt;
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        close(unavailable("closed the connection"));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (encrypted && Encryption.metStranger(cause)) {
            close(judged(Handshake.otherCluster()));
        }
        // Whatever went wrong, the calls in flight may have taken effect.
        close(unavailable("cannot be talked to (" + cause.getMessage() + ")"));
    }

    private void receiveFailure(long id, CairnException failure) {
        if (!authenticated) {
            // Anybody can hold a port, so the only verdict taken on trust is one that claims no answer to a call.
            boolean verdict = failure.code() == ErrorCode.UNAUTHENTICATED || failure.code() == ErrorCode.MALFORMED;
            close(verdict ? judged(failure) : unavailable("is not ready: " + failure.getMessage()));
        } else if (id == 0) {
            close(unavailable("closed the connection: " + failure.getMessage()));
        } else {
            Awaited<?> call = awaited.remove(id);
            if (call != null) {
                call.future().completeExceptionally(failure);
            }
        }
    }

    /** Once the cluster has been found, a stranger at one of its addresses is only a node that is missing. */
    private CairnException judged(CairnException refusal) {
        return clusterFound.get()
                        && refusal.failure().equals(Handshake.otherCluster().failure())
                ? unavailable("belongs to another cluster")
                : refusal;
    }

    private void continueHandshake(Frame frame) throws IOException {
        if (handshake == null) {
            Challenge challenge = Handshake.receive(frame, Challenge.parser());
            ByteString binding = Handshake.bindingOf(channel, encrypted, channel.remoteAddress());
            handshake = new Handshake(secret, hello, challenge, binding);
            Handshake.send(channel, handshake.prove(Handshake.Side.CALLER));
        } else if (handshake.proves(Handshake.receive(frame, Proof.parser()), Handshake.Side.NODE)) {
            authenticated = true;
            clusterFound.set(true);
            decoder.authenticated();
            List<Unsent> held = List.copyOf(beforeHandshake);
            beforeHandshake.clear();
            held.forEach(next -> Frame.write(channel, next.kind(), next.id(), next.header(), next.payload()));
        } else {
            close(unavailable("could not prove that it belongs to the cluster"));
        }
    }
}
