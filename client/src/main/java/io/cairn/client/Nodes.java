package io.cairn.client;

import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.DrainNodes;
import io.cairn.protocol.wire.DrainProgress;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.NodeDrain;
import io.cairn.protocol.wire.NodeRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Takes nodes out of a cluster for good. Only administrators may. A drain goes on whatever becomes of this client. */
public final class Nodes {
    private static final Duration POLL_PERIOD = Duration.ofMillis(200);

    private final Cluster cluster;

    Nodes(Cluster cluster) {
        this.cluster = cluster;
    }

    /**
     * Starts moving the nodes' data and Raft seats to others. Nodes that are being drained already stay so.
     *
     * @throws CairnException {@code EBUSY}, with the reason, if the other nodes cannot take their place
     */
    public void drain(List<String> names) throws IOException {
        change(DrainNodes.Action.START, "drain", names);
    }

    /** As {@link #drain}, for nodes that are down and will not return. Their data is copied from its other replicas. */
    public void remove(List<String> names) throws IOException {
        change(DrainNodes.Action.REMOVE, "remove", names);
    }

    /** Has the nodes stay, and take their share of the data back. */
    public void cancelDrain(List<String> names) throws IOException {
        if (change(DrainNodes.Action.CANCEL, "keep", names).getNodesCount()
                < Set.copyOf(names).size()) {
            throw new CairnException(
                    ErrorCode.ENOENT, "it is too late: a node has just left. Restart it, and it joins again.");
        }
    }

    /**
     * Waits, without a time limit, until the nodes have left the cluster and can be switched off. The watcher is told on
     * the way.
     *
     * @throws CairnException {@code EINTR} if the drain is cancelled
     */
    public void awaitDeparture(List<String> names, Consumer<DrainProgress> watcher) throws IOException {
        DrainProgress progress = ask(DrainNodes.Action.WATCH, names);
        while (progress.getNodesCount() > 0) {
            for (NodeDrain node : progress.getNodesList()) {
                if (!node.getDraining()) {
                    throw new CairnException(
                            ErrorCode.EINTR, "the drain of " + node.getName() + " was cancelled, so it stays");
                }
            }
            watcher.accept(progress);
            try {
                Thread.sleep(POLL_PERIOD.toMillis());
            } catch (InterruptedException e) {
                throw Futures.interrupted();
            }
            progress = ask(DrainNodes.Action.WATCH, names);
        }
    }

    /** Names are checked beforehand, since a repeated request may find that its first try has done all the work. */
    private DrainProgress change(DrainNodes.Action action, String verb, List<String> names) throws IOException {
        try {
            List<String> unknown = new ArrayList<>(names);
            ask(DrainNodes.Action.WATCH, names)
                    .getNodesList()
                    .forEach(node -> unknown.removeIf(node.getName()::equals));
            if (!unknown.isEmpty()) {
                throw new CairnException(
                        ErrorCode.ENOENT,
                        "the cluster has no node named " + unknown.get(0)
                                + ". 'cairn status' lists its nodes; one that was drained has left.");
            }
            return ask(action, names);
        } catch (CairnException e) {
            throw new CairnException(
                    e.code(), "cannot %s %s: %s".formatted(verb, String.join(", ", names), e.getMessage()));
        }
    }

    private DrainProgress ask(DrainNodes.Action action, List<String> names) throws IOException {
        NodeRequest request = NodeRequest.newBuilder()
                .setDrainNodes(DrainNodes.newBuilder().setAction(action).addAllNodes(names))
                .build();
        return Futures.await(cluster.askAnyNode(request, DrainProgress.parser()));
    }
}
