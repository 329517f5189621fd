package io.cairn.node.link;

import io.cairn.manager.Manager;
import io.cairn.manager.map.MapFeed;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.transport.Endpoint;
import io.cairn.protocol.wire.GetMap;
import io.cairn.protocol.wire.ManagerRequest;
import io.cairn.protocol.wire.MapUpdate;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.NodeRequest;
import io.cairn.protocol.wire.Roster;
import io.cairn.protocol.wire.Service;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Keeps this node's copy of the map current, by always having one request for news waiting at the manager. */
final class MapFollower {
    private static final Duration TIMEOUT = Manager.POLL_PATIENCE.plusSeconds(2);
    private static final Duration PEER_TIMEOUT = Duration.ofSeconds(1);

    private final MapFeed feed;
    private final Dialer dialer;
    private final ManagerCalls manager;
    private final Peers peers;
    private final List<Consumer<ClusterMap>> listeners = new CopyOnWriteArrayList<>();
    private String polled = "";
    private boolean askingPeer;
    private int turn;

    MapFollower(MapFeed feed, Dialer dialer, ManagerCalls manager, Peers peers) {
        this.feed = feed;
        this.dialer = dialer;
        this.manager = manager;
        this.peers = peers;
    }

    /** The listener runs on the node's loop. Epochs rise from one call to the next, not always by one. */
    void onChange(Consumer<ClusterMap> listener) {
        listeners.add(listener);
    }

    /** Polls the present leader, unless that is being done. A poll that a frozen leader holds is left to time out. */
    @SuppressWarnings("FutureReturnValueIgnored") // After a failure, the next report that is taken calls this again.
    void follow() {
        String leader = manager.target();
        if (leader.equals(polled)) {
            return;
        }
        polled = leader;
        ManagerRequest request = ManagerRequest.newBuilder().setGetMap(news()).build();
        manager.call(request, MapUpdate.parser(), TIMEOUT).whenComplete((update, _) -> {
            if (leader.equals(polled)) {
                polled = "";
            }
            if (update != null) {
                adopt(update);
                follow();
            }
        });
    }

    /** Somebody has this epoch. If it cannot come from the manager, each call asks the next of the nodes for it. */
    @SuppressWarnings("FutureReturnValueIgnored") // Whoever wants the epoch keeps asking.
    void want(long epoch) {
        List<Node> nodes = peers.roster().getNodesList();
        if (epoch <= feed.map().epoch() || manager.isConnected() || askingPeer || nodes.isEmpty()) {
            return;
        }
        askingPeer = true;
        turn = (turn + 1) % nodes.size();
        NodeRequest request = NodeRequest.newBuilder().setGetMap(news()).build();
        dialer.call(Endpoint.of(nodes.get(turn), Service.SERVICE_NODE, 0), request, MapUpdate.parser(), PEER_TIMEOUT)
                .whenComplete((update, _) -> {
                    askingPeer = false;
                    if (update != null) {
                        adopt(update);
                    }
                });
    }

    private GetMap news() {
        return GetMap.newBuilder().setHaveEpoch(feed.map().epoch()).build();
    }

    private void adopt(MapUpdate update) {
        if (feed.apply(update)) {
            ClusterMap map = feed.map();
            peers.offer(Roster.newBuilder()
                    .setEpoch(map.epoch())
                    .addAllNodes(map.nodes().values())
                    .addAllRevoked(map.revoked())
                    .addAllRebuilding(map.rebuilding())
                    .setShards(map.shards().size())
                    .build());
            listeners.forEach(listener -> listener.accept(map));
        }
    }
}
