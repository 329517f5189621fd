package io.cairn.cli.local;

import io.cairn.client.Cairn;
import io.cairn.client.ClientOptions;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.wire.ClusterStatus;
import java.io.IOException;
import java.net.BindException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.locks.LockSupport;

/** Starts the nodes that are down, and watches them until the cluster is ready. */
final class Startup {
    private static final Duration POLL = Duration.ofMillis(40);
    /** Short, so that a node that dies is noticed at once. */
    private static final Duration STATUS_TIMEOUT = Duration.ofSeconds(1);

    private final List<LocalNode> nodes;
    private final int needed;
    private final List<LocalNode> started = new ArrayList<>();
    private final Map<LocalNode, String> failures = new LinkedHashMap<>();

    /** A new cluster needs all its nodes. One that holds data must not be kept down by a minority of them. */
    Startup(List<LocalNode> nodes, boolean founded) {
        this.nodes = nodes;
        this.needed = founded ? nodes.size() / 2 + 1 : nodes.size();
    }

    /** Returns when the cluster takes writes and is healthy, or at the time-out if it only takes writes. */
    ClusterStatus run(Credential credential, Duration timeout) throws IOException {
        ClusterStatus status;
        try {
            status = awaitReady(credential, System.nanoTime() + timeout.toNanos());
        } catch (IOException e) {
            LocalCluster.stop(started);
            throw e;
        }
        if (!failures.isEmpty()) {
            throw new IOException(failureReport() + " The other nodes are running, and take writes.");
        }
        return status;
    }

    private ClusterStatus awaitReady(Credential credential, long deadline) throws IOException {
        superviseNodes();
        while (true) {
            ClusterStatus status = askStatus(credential);
            superviseNodes();
            boolean late = System.nanoTime() - deadline >= 0;
            if (status.getWritable() && (late || isSettled(status))) {
                return status;
            }
            if (late) {
                String why = failures.isEmpty() ? String.join(" ", status.getProblemsList()) : failureReport();
                throw new IOException("gave up waiting for the cluster to take writes. " + why + " See the logs in "
                        + nodes.getFirst().directory().resolveSibling("node*") + ", or try a longer --timeout.");
            }
            LockSupport.parkNanos(POLL.toNanos());
        }
    }

    /** Gives each node one start. A node that was found running may have been dying, so this is done repeatedly. */
    private void superviseNodes() throws IOException {
        for (LocalNode node : nodes) {
            if (failures.containsKey(node) || node.isRunning()) {
                continue;
            }
            if (started.contains(node)) {
                failures.put(node, node.lastWords());
                continue;
            }
            try {
                node.start();
                started.add(node);
            } catch (BindException e) {
                failures.put(node, e.getMessage() + " Free the port, and run 'cairn up' again.");
            }
        }
        if (nodes.size() - failures.size() < needed) {
            throw new IOException(failureReport());
        }
    }

    private boolean isSettled(ClusterStatus status) {
        boolean canBeHealthy = failures.isEmpty() && nodes.size() >= Defaults.REPLICAS;
        return nodes.stream()
                        .allMatch(node ->
                                failures.containsKey(node) || hasJoined(node, status) || wasDrained(node, status))
                && (status.getHealth() == ClusterStatus.Health.OK || !canBeHealthy);
    }

    /** It stays out until it is restarted. */
    private boolean wasDrained(LocalNode node, ClusterStatus status) {
        return !started.contains(node)
                && status.getNodesList().stream()
                        .noneMatch(known -> known.getNode().getName().equals(node.name()));
    }

    /** Just after a crash, the cluster may still count the node's previous process as up. */
    private static boolean hasJoined(LocalNode node, ClusterStatus status) {
        return status.getNodesList().stream()
                .anyMatch(known -> known.getNode().getName().equals(node.name())
                        && known.getNode().getUp()
                        && node.pid().equals(OptionalLong.of(known.getPid())));
    }

    private static ClusterStatus askStatus(Credential credential) throws IOException {
        try (Cairn cairn = Cairn.connect(credential, ClientOptions.defaults().withTimeout(STATUS_TIMEOUT))) {
            return cairn.status();
        } catch (CairnException e) {
            return ClusterStatus.newBuilder().addProblems("No node answers.").build();
        }
    }

    private String failureReport() {
        List<String> sentences = new ArrayList<>();
        failures.forEach((node, reason) -> sentences.add(node.name() + " did not start: " + reason));
        return String.join(" ", sentences);
    }
}
