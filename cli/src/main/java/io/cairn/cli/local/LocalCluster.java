package io.cairn.cli.local;

import static java.util.Objects.requireNonNullElse;

import io.cairn.client.ClientOptions;
import io.cairn.node.NodeConfig;
import io.cairn.protocol.wire.ClusterStatus;
import java.io.Closeable;
import java.io.IOException;
import java.net.BindException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A cluster on loopback, with one process for each node and all its files in one directory. The processes outlive this
 * object and this JVM: whoever opens the directory next finds them.
 */
public final class LocalCluster {
    public static final int MAX_NODES = NodeConfig.DASHBOARD_OFFSET;

    public static final int DEFAULT_PORT = 7400;
    private static final int DEFAULT_NODES = 3;
    private static final int LAST_PORT = 65_535;
    private static final Duration STOP_PATIENCE = Duration.ofSeconds(15);

    private final Home home;
    private final List<String> jvmFlags;

    /**
     * What to start, such as {@code Options.DEFAULT.port(9000).nodes(5)}. A port or size that is not given is the one
     * that the cluster has, or else 7400 and 3. Disks, the grace period and TLS count only when the cluster is created.
     */
    public record Options(
            @Nullable Integer port,
            @Nullable Integer nodes,
            int disksPerNode,
            Duration gracePeriod,
            boolean tls,
            Duration timeout) {
        public static final Options DEFAULT =
                new Options(null, null, 1, NodeConfig.DEFAULT_GRACE_PERIOD, false, Duration.ofSeconds(60));

        public Options {
            if (port != null && (port < 1 || port > LAST_PORT - Ports.PER_CLUSTER + 1)) {
                throw new IllegalArgumentException("the port must be from 1 to " + (LAST_PORT - Ports.PER_CLUSTER + 1));
            }
            if (nodes != null && (nodes < 1 || nodes > MAX_NODES)) {
                throw new IllegalArgumentException("a local cluster has from 1 to " + MAX_NODES + " nodes");
            }
        }

        public Options port(@Nullable Integer first) {
            return new Options(first, nodes, disksPerNode, gracePeriod, tls, timeout);
        }

        public Options nodes(@Nullable Integer count) {
            return new Options(port, count, disksPerNode, gracePeriod, tls, timeout);
        }

        public Options disksPerNode(int count) {
            return new Options(port, nodes, count, gracePeriod, tls, timeout);
        }

        public Options gracePeriod(Duration period) {
            return new Options(port, nodes, disksPerNode, period, tls, timeout);
        }

        /** Whether to encrypt all traffic, though it stays on loopback. */
        public Options tls(boolean forced) {
            return new Options(port, nodes, disksPerNode, gracePeriod, forced, timeout);
        }

        public Options timeout(Duration limit) {
            return new Options(port, nodes, disksPerNode, gracePeriod, tls, limit);
        }
    }

    /** Nodes start from the ahead-of-time cache that the launcher names, if it does. */
    public LocalCluster(Path home) {
        this(home, NodeJvm.cacheFlags());
    }

    /** With further flags for the nodes' JVMs, which run in the nodes' own directories. */
    public LocalCluster(Path home, List<String> jvmFlags) {
        this.home = new Home(home.toAbsolutePath().normalize());
        this.jvmFlags = List.copyOf(jvmFlags);
    }

    /** The local cluster whose owner's credential this is, if there is one. */
    public static Optional<LocalCluster> owning(Path credential) {
        Path file = credential.toAbsolutePath().normalize();
        return Optional.ofNullable(file.getParent())
                .filter(directory -> Files.exists(directory.resolve(ClusterFile.NAME)))
                .map(LocalCluster::new)
                .filter(cluster -> cluster.credential().equals(file));
    }

    /**
     * The first of ten ports that are free now, as are those of their dashboards, for a short-lived cluster. No other
     * caller on this machine gets them until this process ends.
     */
    public static int freePort() throws IOException {
        return Ports.freeBlock();
    }

    public Path home() {
        return home.directory();
    }

    /** The owner's credential, which is an administrator's. */
    public Path credential() {
        return home.credential();
    }

    public Path keyFile() {
        return home.key();
    }

    public ClientOptions clientOptions() {
        return ClientOptions.defaults().withCredential(credential());
    }

    /** All nodes, running or not, from {@code node1} on. */
    public List<LocalNode> nodes() throws IOException {
        return ClusterFile.load(home()).map(this::nodesOf).orElse(List.of());
    }

    /** Whether any node is running. */
    public boolean isRunning() throws IOException {
        return nodes().stream().anyMatch(LocalNode::isRunning);
    }

    /**
     * Creates the cluster or adds nodes to it, and starts those that are down. Returns when it takes writes and is
     * healthy, or at the time-out if it only takes writes. If it takes none, the nodes that this started are stopped.
     */
    public synchronized ClusterStatus up(Options options) throws IOException {
        try (Closeable _ = home.lock()) {
            Optional<ClusterFile> existing = ClusterFile.load(home());
            if (existing.isPresent() && !existing.get().founded()) {
                stop(nodes());
                home.discard(nodes());
            }
            ClusterFile cluster =
                    existing.isPresent() && existing.get().founded() ? grow(existing.get(), options) : create(options);
            List<LocalNode> nodes = nodesOf(cluster);
            if (cluster.founded()) {
                home.issueCredential(nodes);
            }
            home.configure(cluster, nodes);
            home.makePrivate();
            ClusterStatus status = new Startup(nodes, cluster.founded()).run(home.inspector(nodes), options.timeout());
            if (!cluster.founded()) {
                cluster.asFounded().save(home());
                home.issueCredential(nodes);
            }
            return status;
        }
    }

    /** Starts the nodes that are down, and waits for nothing: a cluster that is to be restored cannot take writes. */
    public synchronized void startNodes() throws IOException {
        try (Closeable _ = home.lock()) {
            ClusterFile cluster = ClusterFile.load(home()).orElseThrow();
            home.configure(cluster, nodesOf(cluster));
            for (LocalNode node : nodesOf(cluster)) {
                if (!node.isRunning()) {
                    node.start();
                }
            }
        }
    }

    /** Stops all nodes, and says how many were running. The data stays. */
    public synchronized int down() throws IOException {
        if (nodes().isEmpty()) {
            return 0;
        }
        try (Closeable _ = home.lock()) {
            return stop(nodes());
        }
    }

    static int stop(List<LocalNode> nodes) throws IOException {
        List<LocalNode> running = nodes.stream().filter(LocalNode::isRunning).toList();
        running.forEach(LocalNode::askToStop);
        long deadline = System.nanoTime() + STOP_PATIENCE.toNanos();
        for (LocalNode node : running) {
            if (!node.awaitExit(deadline)) {
                node.kill();
            }
        }
        return running.size();
    }

    private ClusterFile create(Options options) throws IOException {
        home.requireUnused();
        ClusterFile cluster = new ClusterFile(
                requireNonNullElse(options.port(), DEFAULT_PORT),
                requireNonNullElse(options.nodes(), DEFAULT_NODES),
                options.disksPerNode(),
                options.gracePeriod(),
                false);
        requireFreePorts(nodesOf(cluster), "Choose other ports with 'cairn up --port PORT'.");
        cluster.save(home());
        home.generateKey(options.tls());
        return cluster;
    }

    private ClusterFile grow(ClusterFile cluster, Options options) throws IOException {
        if (options.port() != null && options.port() != cluster.port()) {
            throw new IOException(("the cluster in %s keeps the port that it was created with, %s. Leave out --port,"
                            + " or set CAIRN_HOME to another directory for a second cluster.")
                    .formatted(home(), cluster.port()));
        }
        if (options.tls() && !home.loadKey().tlsOnLoopback()) {
            throw new IOException(("the cluster in %s was created without --tls. Leave that out, or set CAIRN_HOME to"
                            + " another directory for a second cluster.")
                    .formatted(home()));
        }
        if (options.nodes() == null || options.nodes() <= cluster.nodes()) {
            return cluster;
        }
        ClusterFile grown = cluster.withNodes(options.nodes());
        requireFreePorts(nodesOf(grown).subList(cluster.nodes(), grown.nodes()), "Free the port, and try again.");
        grown.save(home());
        return grown;
    }

    private static void requireFreePorts(List<LocalNode> nodes, String advice) throws IOException {
        for (LocalNode node : nodes) {
            try {
                Ports.requireFree(node.address());
            } catch (BindException e) {
                throw new IOException(
                        "cannot start %s: %s Nothing was started. %s".formatted(node.name(), e.getMessage(), advice),
                        e);
            }
        }
    }

    private List<LocalNode> nodesOf(ClusterFile cluster) {
        return IntStream.rangeClosed(1, cluster.nodes())
                .mapToObj(number -> new LocalNode(home(), cluster, number, jvmFlags))
                .toList();
    }
}
