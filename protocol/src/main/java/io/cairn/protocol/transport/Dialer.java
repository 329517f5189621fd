package io.cairn.protocol.transport;

import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.tls.ClusterTrust;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Failure;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.util.ReferenceCounted;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Calls nodes, over one connection per endpoint that it opens when needed. Any thread may use it; futures complete on
 * its event loop. What one thread sends to one endpoint arrives in order, but a broken connection drops what it held.
 * What leaves loopback is encrypted. It never retries: a call that gets no answer fails with {@code UNAVAILABLE}.
 */
public final class Dialer implements AutoCloseable {
    /** How a call fails whose own side has been closed. */
    public static final Failure CLOSED = Failure.newBuilder()
            .setCode(ErrorCode.EBADF)
            .setMessage("the client has been closed")
            .build();

    private static final int EXPIRY_PERIOD_MILLIS = 100;

    private final EventLoop loop;
    private final Credential credential;
    private final Map<Endpoint, OutboundConnection> connections = new HashMap<>();
    private final AtomicBoolean clusterFound = new AtomicBoolean();
    private final Future<?> expiry;
    private @Nullable SslContext tls;
    private boolean closed;

    public Dialer(EventLoop loop, Credential credential) {
        this.loop = loop;
        this.credential = credential;
        // One sweep for all calls is far cheaper than a timer for each.
        this.expiry = loop.scheduleWithFixedDelay(
                this::expire, EXPIRY_PERIOD_MILLIS, EXPIRY_PERIOD_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** A call with no payload either way. */
    public <T> CompletableFuture<T> call(Endpoint to, MessageLite request, Parser<T> answer, Duration timeout) {
        return call(to, request, List.of(), answer, timeout).thenApply(Reply::withoutPayload);
    }

    /** A call that takes over its payload. If the future is cancelled, the reply's payload is released here. */
    public <T> CompletableFuture<Reply<T>> call(
            Endpoint to,
            MessageLite request,
            List<? extends ReferenceCounted> payload,
            Parser<T> answer,
            Duration timeout) {
        CompletableFuture<Reply<T>> future = new CompletableFuture<>();
        long deadline = System.nanoTime() + timeout.toNanos();
        submit(to, request, payload, new OutboundConnection.Awaited<>(answer, deadline, future));
        return future;
    }

    /** Sends a notice, which gets no answer and may be lost. Takes over its payload. */
    public void send(Endpoint to, MessageLite notice, List<? extends ReferenceCounted> payload) {
        submit(to, notice, payload, null);
    }

    /** For how long no byte has come, not even of an answer that is still arriving. Call it on the event loop. */
    public long silenceNanos(Endpoint from) {
        OutboundConnection connection = connections.get(from);
        return connection == null ? Long.MAX_VALUE : System.nanoTime() - connection.heardAt();
    }

    /** Fails the calls in flight. The event loop goes on. */
    @Override
    public void close() {
        expiry.cancel(false);
        loop.execute(() -> {
            closed = true;
            List.copyOf(connections.values()).forEach(connection -> connection.close(closedError()));
        });
    }

    static boolean mustEncrypt(Credential credential, InetSocketAddress node) {
        return credential.tlsOnLoopback() || !Handshake.isLoopback(node);
    }

    private void submit(
            Endpoint to,
            MessageLite header,
            List<? extends ReferenceCounted> payload,
            OutboundConnection.@Nullable Awaited<?> answer) {
        try {
            if (!loop.inEventLoop()) {
                loop.execute(() -> submit(to, header, payload, answer));
            } else if (closed) {
                drop(payload, answer, closedError());
            } else {
                connectionTo(to).send(header, payload, answer);
            }
        } catch (RejectedExecutionException stopped) {
            drop(payload, answer, closedError());
        } catch (CairnException e) {
            drop(payload, answer, e);
        }
    }

    private static void drop(
            List<? extends ReferenceCounted> payload,
            OutboundConnection.@Nullable Awaited<?> answer,
            CairnException why) {
        payload.forEach(ReferenceCounted::release);
        if (answer != null) {
            answer.future().completeExceptionally(why);
        }
    }

    private OutboundConnection connectionTo(Endpoint to) throws CairnException {
        OutboundConnection open = connections.get(to);
        return open != null ? open : connect(to);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A failure to register also fails the connect.
    private OutboundConnection connect(Endpoint to) throws CairnException {
        InetSocketAddress address = new InetSocketAddress(to.host(), to.port());
        SslContext encryption = mustEncrypt(credential, address) ? tls() : null;
        Channel channel = new EpollSocketChannel();
        OutboundConnection connection = new OutboundConnection(
                to, channel, credential, encryption != null, clusterFound, () -> connections.remove(to));
        connections.put(to, connection);
        channel.pipeline().addLast(connection);
        if (encryption != null) {
            Encryption.add(channel, encryption.newHandler(EventLoops.BUFFERS));
        }
        loop.register(channel);
        // Later, so that a connect that is refused at once still finds the first message waiting.
        loop.execute(() -> channel.connect(address).addListener(connected -> {
            if (!connected.isSuccess()) {
                connection.close(connection.unavailable("is not running or cannot be reached"));
            }
        }));
        return connection;
    }

    private SslContext tls() throws CairnException {
        try {
            if (tls == null) {
                tls = ClusterTrust.contextFor(credential.cluster());
            }
            return tls;
        } catch (SSLException | UnsatisfiedLinkError e) {
            throw new CairnException(
                    ErrorCode.INTERNAL,
                    "cannot start TLS (%s). See that java.io.tmpdir can hold programs.".formatted(e.getMessage()));
        }
    }

    private void expire() {
        long now = System.nanoTime();
        List.copyOf(connections.values()).forEach(connection -> connection.expire(now));
    }

    private static CairnException closedError() {
        return new CairnException(CLOSED);
    }
}
