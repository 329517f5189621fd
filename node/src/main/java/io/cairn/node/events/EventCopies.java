package io.cairn.node.events;

import io.cairn.protocol.wire.ClusterEvent;
import io.cairn.protocol.wire.KeepEvents;
import io.cairn.protocol.wire.Node;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/**
 * Sends this node's events to other nodes, so that they outlive it. A keeper that was away gets the latest when it is
 * back. This belongs to one loop, on which the sendings complete too.
 */
public final class EventCopies {
    private static final int MAX_UNSENT = 1024;

    private static final class Keeper {
        long has;
        boolean busy;
    }

    private final Deque<ClusterEvent> latest = new ArrayDeque<>();
    private final Map<String, Keeper> keepers = new HashMap<>();
    private final Supplier<List<Node>> wantedKeepers;
    private final BiFunction<Node, KeepEvents, CompletableFuture<?>> sender;
    private long count;

    public EventCopies(Supplier<List<Node>> wantedKeepers, BiFunction<Node, KeepEvents, CompletableFuture<?>> sender) {
        this.wantedKeepers = wantedKeepers;
        this.sender = sender;
    }

    public void add(ClusterEvent event) {
        count++;
        latest.addLast(event);
        if (latest.size() > MAX_UNSENT) {
            latest.removeFirst();
        }
        send();
    }

    /** Sends each keeper what it lacks. Call it now and then, since a sending that fails is not repeated by itself. */
    public void send() {
        List<Node> wanted = wantedKeepers.get();
        keepers.keySet().retainAll(wanted.stream().map(Node::getName).toList());
        wanted.forEach(node -> send(node, keepers.computeIfAbsent(node.getName(), _ -> new Keeper())));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback handles both outcomes.
    private void send(Node node, Keeper keeper) {
        if (keeper.busy || keeper.has == count) {
            return;
        }
        long sent = count;
        List<ClusterEvent> lacking = latest.stream()
                .skip(Math.max(0, latest.size() - (count - keeper.has)))
                .toList();
        keeper.busy = true;
        sender.apply(node, KeepEvents.newBuilder().addAllEvents(lacking).build())
                .whenComplete((_, failure) -> {
                    keeper.busy = false;
                    if (failure == null) {
                        keeper.has = sent;
                        send(node, keeper);
                    }
                });
    }
}
