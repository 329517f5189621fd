package io.cairn.node;

import static org.awaitility.Awaitility.await;

import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.map.Roles;
import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.transport.Endpoint;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.ClusterStatus.Health;
import io.cairn.protocol.wire.ExportRows;
import io.cairn.protocol.wire.GetStatus;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.NodeRequest;
import io.cairn.protocol.wire.RowPage;
import io.cairn.protocol.wire.Service;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Nodes in this process, on free ports of loopback. Their disks are outside their directories. */
final class TestCluster implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofSeconds(60);

    /** Below those that the kernel gives to connections, which could take the port of a node that is stopped. */
    private static final AtomicInteger PORTS = new AtomicInteger(new Random().nextInt(10_000, 20_000));

    private final EventLoop loop = EventLoops.start("test");
    private ClusterKey key = ClusterKey.generate();
    private final Map<Integer, InetSocketAddress> addresses = new HashMap<>();
    private final Map<Integer, Node> running = new TreeMap<>();
    private final Path root;
    private final int founders;
    private final Duration gracePeriod;

    TestCluster(Path root, int founders) throws IOException {
        this(root, founders, NodeConfig.DEFAULT_GRACE_PERIOD);
    }

    TestCluster(Path root, int founders, Duration gracePeriod) throws IOException {
        this.gracePeriod = gracePeriod;
        this.root = root;
        this.founders = founders;
        key.save(root.resolve("cluster.key"));
    }

    /** Call it before any node starts. */
    ClusterKey encryptEverything() throws IOException {
        key = key.withTlsOnLoopback();
        key.save(root.resolve("cluster.key"));
        return key;
    }

    NodeConfig config(int number) {
        boolean founds = number <= founders;
        return new NodeConfig(
                "node" + number,
                root.resolve("node" + number),
                address(number),
                NodeConfig.DEFAULT_RACK,
                List.of(root.resolve("disk" + number)),
                IntStream.rangeClosed(1, founds ? founders : 0)
                        .mapToObj(each -> new NodeConfig.Founder("node" + each, address(each)))
                        .toList(),
                founds ? List.of() : List.of(address(1)),
                root.resolve("cluster.key"),
                new NodeConfig.Owner(1000, 1000),
                gracePeriod,
                Roles.ALL,
                null,
                0);
    }

    void start(int... numbers) throws IOException {
        for (int number : numbers) {
            running.put(number, Node.start(config(number)));
        }
    }

    void stop(int... numbers) {
        Arrays.stream(numbers).forEach(number -> running.remove(number).close());
    }

    <T> T ask(int number, boolean administrator, NodeRequest.Builder request, Parser<T> answer) throws CairnException {
        return ask(Endpoint.of(address(number), Service.SERVICE_NODE, 0), administrator, request.build(), answer);
    }

    RowPage export(int number, int group, ExportRows.Builder request) throws CairnException {
        return ask(
                Endpoint.of(address(number), Service.SERVICE_BACKUP, group), true, request.build(), RowPage.parser());
    }

    private <T> T ask(Endpoint node, boolean administrator, MessageLite request, Parser<T> answer)
            throws CairnException {
        Identity identity =
                Identity.newBuilder().setAdministrator(administrator).build();
        try (Dialer dialer = new Dialer(loop, key.issue(identity, List.of()))) {
            return dialer.call(node, request, answer, PATIENCE).join();
        } catch (CompletionException e) {
            throw CairnException.from(e);
        }
    }

    ClusterStatus status(int number, boolean administrator) throws CairnException {
        return ask(
                number,
                administrator,
                NodeRequest.newBuilder().setGetStatus(GetStatus.getDefaultInstance()),
                ClusterStatus.parser());
    }

    /** Waits until a running node gives such a status. */
    ClusterStatus awaitStatus(Predicate<ClusterStatus> wanted) {
        int number = running.keySet().iterator().next();
        return await().atMost(PATIENCE).pollInterval(Duration.ofMillis(50)).until(() -> status(number, true), wanted);
    }

    ClusterStatus awaitHealthy() {
        return awaitStatus(status -> status.getHealth() == Health.OK && status.getNodesCount() == running.size());
    }

    /** Gives a node another address from its next start on. */
    void move(int number) {
        addresses.put(number, freeAddress());
    }

    private InetSocketAddress address(int number) {
        return addresses.computeIfAbsent(number, _ -> freeAddress());
    }

    private static InetSocketAddress freeAddress() {
        try (ServerSocket free = new ServerSocket(PORTS.incrementAndGet(), 1, InetAddress.ofLiteral("127.0.0.1"))) {
            return new InetSocketAddress(free.getInetAddress(), free.getLocalPort());
        } catch (BindException taken) {
            return freeAddress();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        running.values().forEach(Node::close);
        EventLoops.stop(loop);
    }
}
