package io.cairn.system.fault.rig;

import io.cairn.node.Node;
import io.cairn.node.NodeConfig;
import io.cairn.storage.chain.Incident;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicReference;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * Runs a node as its own main class does, with two differences. It logs every recovery path, and to standard error,
 * which no power cut shortens. And its wall clock is off by the last duration that came on standard input.
 */
public final class WatchedNode {
    // Held here because a logger forgets its level when nothing refers to it.
    private static final Logger RATIS = Logger.getLogger("org.apache.ratis");
    private static final Logger DISKS = Logger.getLogger("io.cairn.storage.DiskRunner");

    private WatchedNode() {}

    public static void main(String... arguments) throws IOException {
        System.setProperty("java.util.logging.SimpleFormatter.format", "%1$tFT%1$tT.%1$tLZ %4$s %3$s: %5$s%6$s%n");
        Logger.getLogger("").getHandlers()[0].setLevel(Level.ALL);
        RATIS.setLevel(Level.WARNING);
        DISKS.setLevel(Level.FINE);
        DISKS.setFilter(record -> !record.getMessage().endsWith(Incident.READ_WAITED.name()));

        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        AtomicReference<Duration> skew = new AtomicReference<>(Duration.parse(in.readLine()));
        Thread.ofPlatform().daemon().start(() -> in.lines().map(Duration::parse).forEach(skew::set));
        try {
            Node node = Node.start(
                    NodeConfig.load(Path.of(arguments[0])), () -> Instant.now().plus(skew.get()));
            Runtime.getRuntime().addShutdownHook(new Thread(node::stop));
            throw node.awaitFailure();
        } catch (IOException | RuntimeException e) {
            Logger.getGlobal().log(Level.SEVERE, "Exiting", e);
            System.exit(1);
        }
    }
}
