package io.cairn.node.dashboard;

import io.cairn.protocol.tls.NodeCertificate;
import io.cairn.protocol.transport.Server;
import io.cairn.protocol.watch.Events;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoop;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The web server's port. Until somebody connects, that is all there is of it: no HTTP class is loaded. */
public final class Dashboard extends ChannelInitializer<Channel> {
    static final int MAX_CONNECTIONS = 128;

    /** Longer than any view waits for the cluster. */
    private static final int CONNECTION_SECONDS = 40;

    private final Passes passes;
    private final Sources sources;
    private final @Nullable NodeCertificate certificate;

    /** The oldest first. */
    private final Set<Exchange> exchanges = new LinkedHashSet<>();

    /** Without a certificate it speaks plain HTTP, which is for loopback alone. */
    public Dashboard(Passes passes, Sources sources, @Nullable NodeCertificate certificate) {
        this.passes = passes;
        this.sources = sources;
        this.certificate = certificate;
    }

    /**
     * Serves until the loop stops, and gives the address to browse to. That is empty if the port is taken, which is no
     * reason to keep a node from storing data.
     */
    public String listen(InetSocketAddress address, String publicHost, EventLoop loop) {
        try {
            int port = Server.bind(address, loop, this).getPort();
            return (certificate == null ? "http://" : "https://") + NetUtil.toSocketAddressString(publicHost, port)
                    + "/";
        } catch (IOException e) {
            Events.NODE.warn(
                    sources.node() + " serves no dashboard or metrics until it is restarted: " + e.getMessage());
            return "";
        }
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Nothing is left to do if closing fails.
    protected void initChannel(Channel channel) throws IOException {
        if (exchanges.size() >= MAX_CONNECTIONS && !makeRoom()) {
            channel.close();
            return;
        }
        Exchange exchange = Exchange.begin(channel, new Site(passes, sources, certificate != null), certificate);
        exchanges.add(exchange);
        Future<?> deadline = channel.eventLoop().schedule(exchange::end, CONNECTION_SECONDS, TimeUnit.SECONDS);
        channel.closeFuture().addListener(_ -> {
            exchanges.remove(exchange);
            deadline.cancel(false);
        });
    }

    /** Anybody can connect, and then neither ask nor read. Only a request with a token waits for the cluster. */
    private boolean makeRoom() {
        Optional<Exchange> oldest = exchanges.stream()
                .filter(exchange -> !exchange.waitsForCluster())
                .findFirst();
        oldest.ifPresent(Exchange::end);
        return oldest.isPresent();
    }
}
