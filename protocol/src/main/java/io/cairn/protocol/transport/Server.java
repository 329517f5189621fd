package io.cairn.protocol.transport;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.auth.Revocations;
import io.cairn.protocol.tls.NodeCertificate;
import io.cairn.protocol.watch.Recorders;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Service;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.handler.codec.DecoderException;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.ImmediateEventExecutor;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A node's one port. An authenticated connection moves to the event loop of the unit that it names, so requests reach
 * that unit's state with no hand-over between threads, and a stalled unit holds up no other.
 */
public final class Server implements AutoCloseable {
    static final System.Logger LOG = System.getLogger(Server.class.getName());

    record Route(EventLoop loop, Handler handler, ChannelGroup connections) {}

    private record Unit(Service service, long id) {}

    private final Map<Unit, Route> routes = new ConcurrentHashMap<>();
    private final Recorders recorders = new Recorders();
    private final EventLoop acceptor = EventLoops.start("accept");
    private final Revocations revocations = new Revocations(this::dismissRevoked);
    private final ClusterKey key;
    private final NodeCertificate certificate;
    private final InetSocketAddress address;

    /** Listens at once. Callers of a unit that is not served yet are told that it is unavailable. */
    public Server(InetSocketAddress address, ClusterKey key) throws IOException {
        this(address, key, InstantSource.system());
    }

    /** With the clock that dates its certificates. */
    public Server(InetSocketAddress address, ClusterKey key, InstantSource wallClock) throws IOException {
        this.key = key;
        this.certificate = new NodeCertificate(key, wallClock);
        try {
            this.address = listen(address);
        } catch (IOException | RuntimeException e) {
            EventLoops.stop(acceptor);
            throw e;
        }
    }

    /** Serves the same units at one more address, and returns that with its port. */
    public InetSocketAddress listen(InetSocketAddress address) throws IOException {
        certificate.addHost(address.getHostString());
        if (key.tlsOnLoopback() || !Handshake.isLoopback(address)) {
            certificate.prepare();
        }
        return bind(address, acceptor, new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel channel) {
                Admission admission = new Admission(Server.this, key, Handshake.prepare(channel));
                channel.pipeline()
                        .addFirst(new Greeter(certificate, admission::noteEncrypted))
                        .addLast(admission);
            }
        });
    }

    /** Hands a port's connections to an initializer until the loop stops, and returns the address with its port. */
    public static InetSocketAddress bind(
            InetSocketAddress address, EventLoop loop, ChannelInitializer<Channel> initializer) throws CairnException {
        ChannelFuture bound = new ServerBootstrap()
                .group(loop)
                .channel(EpollServerSocketChannel.class)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childHandler(initializer)
                .bind(address)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new CairnException(
                    ErrorCode.EBUSY,
                    ("cannot listen on %s (%s). See that the address is this machine's, and stop the program that"
                                    + " uses the port, or choose another.")
                            .formatted(
                                    NetUtil.toSocketAddressString(address),
                                    Objects.toString(bound.cause().getMessage(), "unknown host")));
        }
        return (InetSocketAddress) bound.channel().localAddress();
    }

    public NodeCertificate certificate() {
        return certificate;
    }

    /** Updating them closes the connections of those who are revoked. */
    public Revocations revocations() {
        return revocations;
    }

    public InetSocketAddress address() {
        return address;
    }

    /** Where the units record the requests that they serve. */
    public Recorders recorders() {
        return recorders;
    }

    /** Serves one unit of a service on {@code loop}, which comes from {@link EventLoops}. */
    public void serve(Service service, long unit, EventLoop loop, Handler handler) {
        ChannelGroup connections = new DefaultChannelGroup(ImmediateEventExecutor.INSTANCE, true);
        routes.put(new Unit(service, unit), new Route(loop, handler, connections));
    }

    /** Stops serving a unit, and closes its connections. */
    @SuppressWarnings("FutureReturnValueIgnored") // The unit's loop may be stuck, so nobody waits for it.
    public void withdraw(Service service, long unit) {
        Route route = routes.remove(new Unit(service, unit));
        if (route != null) {
            route.connections().close();
        }
    }

    private void dismissRevoked() {
        for (Route route : routes.values()) {
            route.connections().forEach(channel -> channel.pipeline().fireUserEventTriggered(revocations));
        }
    }

    @Nullable
    Route route(Service service, long unit) {
        return routes.get(new Unit(service, unit));
    }

    @Override
    public void close() {
        EventLoops.stop(acceptor);
        routes.keySet().forEach(unit -> withdraw(unit.service(), unit.id()));
    }

    /** Closes a connection. Unless the socket itself has failed, the caller is first told why. */
    @SuppressWarnings("FutureReturnValueIgnored") // Nothing is left to do if closing fails.
    static void refuse(Channel channel, Throwable cause) {
        if (cause instanceof CairnException refusal) {
            Level level = refusal.code() == ErrorCode.UNAVAILABLE ? Level.DEBUG : Level.WARNING;
            LOG.log(level, () -> "Closing the connection from " + channel.remoteAddress() + ": " + cause.getMessage());
            Frame.write(channel, Frame.Kind.FAILURE, 0, refusal.failure(), List.of());
            channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
        } else {
            boolean expected = cause instanceof IOException || cause instanceof DecoderException;
            LOG.log(expected ? Level.DEBUG : Level.ERROR, "A connection failed", cause);
            channel.close();
        }
    }
}
