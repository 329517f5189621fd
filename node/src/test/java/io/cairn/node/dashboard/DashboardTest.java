package io.cairn.node.dashboard;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.node.requests.SlowOperations;
import io.cairn.node.requests.TrafficHistory;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.auth.Revocations;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.DashboardPass;
import io.cairn.protocol.wire.Identity;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DashboardTest {
    private static final int PATIENCE_MILLIS = 30_000;

    private final EventLoop loop = EventLoops.start("dashboard");
    private final Passes passes =
            new Passes(ClusterKey.generate().secret(), new Revocations(() -> {}), InstantSource.system());
    private final Semaphore statusesAsked = new Semaphore(0);
    private final CompletableFuture<ClusterStatus> status = new CompletableFuture<>();
    private final List<Socket> sockets = new ArrayList<>();
    private final URI site = URI.create(new Dashboard(passes, sources(), null)
            .listen(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), "127.0.0.1", loop));

    @AfterEach
    void stop() throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
        EventLoops.stop(loop);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "GET /metrics HTTP/1.1\r\nHost: loc"})
    void connectionsThatAskNothingGiveWayToThoseThatDo(String sent) throws Exception {
        String token = passes.issue(Identity.newBuilder().setAdministrator(true).build(), DashboardPass.Scope.METRICS);
        Socket scrape =
                connect("GET /metrics HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer " + token + "\r\n\r\n");
        assertThat(statusesAsked.tryAcquire(PATIENCE_MILLIS, TimeUnit.MILLISECONDS))
                .isTrue();
        Socket oldest = connect("");
        for (int i = 0; i < Dashboard.MAX_CONNECTIONS; i++) {
            connect(sent);
        }

        assertThat(answerOn(connect("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")))
                .startsWith("HTTP/1.1 401");
        assertThat(answerOn(oldest)).isEmpty();
        loop.execute(() -> status.complete(ClusterStatus.getDefaultInstance()));
        assertThat(answerOn(scrape)).startsWith("HTTP/1.1 200");
    }

    private Sources sources() {
        return new Sources(
                "node1",
                _ -> {
                    statusesAsked.release();
                    return status;
                },
                null,
                null,
                new TrafficHistory(),
                new SlowOperations("node1", () -> ClusterMap.EMPTY));
    }

    private Socket connect(String sent) throws IOException {
        Socket socket = new Socket(site.getHost(), site.getPort());
        sockets.add(socket);
        socket.setSoTimeout(PATIENCE_MILLIS);
        socket.getOutputStream().write(sent.getBytes(US_ASCII));
        return socket;
    }

    private static String answerOn(Socket socket) throws IOException {
        return new String(socket.getInputStream().readAllBytes(), US_ASCII);
    }
}
