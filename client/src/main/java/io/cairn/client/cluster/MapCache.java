package io.cairn.client.cluster;

import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.transport.Endpoint;
import io.cairn.protocol.wire.GetMap;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.MapUpdate;
import io.cairn.protocol.wire.NodeRequest;
import io.cairn.protocol.wire.Service;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The client's copy of the cluster map. */
final class MapCache {
    private static final Duration FETCH_TIMEOUT = Duration.ofSeconds(3);
    /** The node that was asked may be the one that hangs, so another is asked after this long. */
    private static final long SECOND_OPINION_NANOS = Duration.ofMillis(200).toNanos();

    private final Dialer dialer;
    private final List<InetSocketAddress> seeds;
    private final List<Runnable> listeners = new ArrayList<>();
    private ClusterMap current = ClusterMap.EMPTY;
    private CompletableFuture<?> lastFetch = Futures.done();
    private long lastFetchAt;
    private @Nullable Endpoint answering;
    private int turn;
    private long awaitedGroup;

    MapCache(Dialer dialer, List<InetSocketAddress> seeds) {
        this.dialer = dialer;
        this.seeds = seeds;
    }

    ClusterMap current() {
        return current;
    }

    void onChange(Runnable listener) {
        listeners.add(listener);
    }

    /** Has the next request for a map say that this client waits for a group, whose repair then goes first. */
    void waitsFor(Group group) {
        awaitedGroup = group.getId();
    }

    /** Asks for a newer map in the background, unless that was just done. */
    void refresh() {
        long now = System.nanoTime();
        if (lastFetch.isDone() || now - lastFetchAt > SECOND_OPINION_NANOS) {
            lastFetchAt = now;
            lastFetch = fetch(nextNode(), current.epoch(), FETCH_TIMEOUT);
        }
    }

    /** Asks the next node for its map, and gives the newest that is known after its answer. */
    CompletableFuture<ClusterMap> fetchWhole(Duration timeout) {
        return fetch(nextNode(), 0, timeout);
    }

    /** Asks all the seeds at once for their maps, and tells whether any gave one. */
    CompletableFuture<Boolean> fetchFromAnySeed() {
        CompletableFuture<Boolean> fetched = new CompletableFuture<>();
        List<CompletableFuture<Void>> fetches = seeds.stream()
                .map(seed -> fetch(Endpoint.of(seed, Service.SERVICE_NODE, 0), 0, FETCH_TIMEOUT)
                        .thenRun(() -> fetched.complete(true)))
                .toList();
        Futures.after(Futures.all(fetches), () -> fetched.complete(false));
        return fetched;
    }

    /** The node that answered last, since the next in turn may be one that hangs. */
    Endpoint answeringNode() {
        return answering == null ? nextNode() : answering;
    }

    void heard(Endpoint node, boolean answered) {
        answering = answered ? node : null;
    }

    /** Every node that is known, in turn. */
    Endpoint nextNode() {
        Set<Endpoint> nodes = new LinkedHashSet<>();
        seeds.forEach(seed -> nodes.add(Endpoint.of(seed, Service.SERVICE_NODE, 0)));
        current.nodes().values().forEach(node -> nodes.add(Endpoint.of(node, Service.SERVICE_NODE, 0)));
        return List.copyOf(nodes).get(Math.floorMod(turn++, nodes.size()));
    }

    private CompletableFuture<ClusterMap> fetch(Endpoint node, long haveEpoch, Duration timeout) {
        NodeRequest request = NodeRequest.newBuilder()
                .setGetMap(GetMap.newBuilder().setHaveEpoch(haveEpoch).setAwaitedGroup(awaitedGroup))
                .build();
        awaitedGroup = 0;
        return dialer.call(node, request, MapUpdate.parser(), timeout)
                .whenComplete((update, thrown) -> heard(node, thrown == null))
                .thenApply(this::adopt);
    }

    private ClusterMap adopt(MapUpdate update) {
        ClusterMap next = current.with(update);
        if (next.epoch() > current.epoch()) {
            current = next;
            listeners.forEach(Runnable::run);
        }
        return next;
    }
}
