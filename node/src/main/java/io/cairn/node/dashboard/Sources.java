package io.cairn.node.dashboard;

import io.cairn.client.cluster.Cluster;
import io.cairn.node.requests.SlowOperations;
import io.cairn.node.requests.TrafficHistory;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.GetStatus;
import io.cairn.protocol.wire.WatchReply;
import io.cairn.protocol.wire.WatchRequest;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Where the views get what they show. All of it is used on the dashboard's loop.
 *
 * @param node this node's name
 * @param allNodes asks them all, and joins their answers
 */
public record Sources(
        String node,
        Function<GetStatus, CompletableFuture<ClusterStatus>> status,
        Function<WatchRequest, CompletableFuture<WatchReply>> allNodes,
        Supplier<Cluster> client,
        TrafficHistory traffic,
        SlowOperations slow) {}
