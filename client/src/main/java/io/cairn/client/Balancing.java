package io.cairn.client;

import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.wire.BalanceReport;
import io.cairn.protocol.wire.BalanceSettings;
import io.cairn.protocol.wire.NodeRequest;
import java.io.IOException;

/** What the manager does about load, and its settings. Only administrators may see or change them. */
public final class Balancing {
    private final Cluster cluster;

    Balancing(Cluster cluster) {
        this.cluster = cluster;
    }

    /** The settings, and the latest steps with their reasons and effects. */
    public BalanceReport report() throws IOException {
        return adjust(BalanceSettings.getDefaultInstance());
    }

    public BalanceReport turn(boolean on) throws IOException {
        return adjust(BalanceSettings.newBuilder().setOn(on).build());
    }

    /**
     * Changes the settings that are given, and keeps the others.
     *
     * @throws CairnException {@code EINVAL}, with the reason, if the result would make no sense
     */
    public BalanceReport adjust(BalanceSettings changes) throws IOException {
        NodeRequest request = NodeRequest.newBuilder().setBalance(changes).build();
        return Futures.await(cluster.askAnyNode(request, BalanceReport.parser()));
    }
}
