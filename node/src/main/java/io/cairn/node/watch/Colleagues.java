package io.cairn.node.watch;

import io.cairn.manager.member.Seats;
import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.transport.Endpoint;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.GetStatus;
import io.cairn.protocol.wire.KeepEvents;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.NodeRequest;
import io.cairn.protocol.wire.Roster;
import io.cairn.protocol.wire.Service;
import io.cairn.protocol.wire.WatchReply;
import io.cairn.protocol.wire.WatchRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Calls the cluster's nodes, this one among them. It belongs to the dialer's loop, and needs no manager. */
final class Colleagues {
    /** More than a node gives its own disk, and less than a client gives this node. */
    private static final Duration TIMEOUT = Duration.ofSeconds(3);

    private final Node self;
    private final Dialer dialer;
    private final Supplier<Roster> roster;

    Colleagues(Node self, Dialer dialer, Supplier<Roster> roster) {
        this.self = self;
        this.dialer = dialer;
        this.roster = roster;
    }

    /** Never fails: the reply names the nodes that are missing from it. */
    CompletableFuture<WatchReply> askAll(WatchRequest request) {
        Canvass canvass = new Canvass(request);
        List<CompletableFuture<?>> answers = new ArrayList<>(List.of(ask(self, request, canvass)));
        for (Node node : others(roster.get().getNodesList())) {
            if (node.getUp()) {
                answers.add(ask(node, request, canvass));
            } else {
                canvass.addSilent(node.getName());
            }
        }
        return CompletableFuture.allOf(answers.toArray(CompletableFuture<?>[]::new))
                .handle((_, _) -> canvass.reply());
    }

    /** The manager's, or else this node's own. */
    CompletableFuture<ClusterStatus> status(GetStatus which) {
        NodeRequest request = NodeRequest.newBuilder().setGetStatus(which).build();
        return dialer.call(Endpoint.of(self, Service.SERVICE_NODE, 0), request, ClusterStatus.parser(), TIMEOUT);
    }

    /** The manager's members: they are spread over racks, and one that is lost is replaced. */
    List<Node> eventKeepers() {
        return others(Seats.holders(roster.get().getNodesList(), Seats.MANAGER));
    }

    CompletableFuture<WatchReply> send(Node keeper, KeepEvents events) {
        return call(keeper, WatchRequest.newBuilder().setKeepEvents(events).build());
    }

    private CompletableFuture<?> ask(Node node, WatchRequest request, Canvass canvass) {
        return call(node, request.toBuilder().setOwn(true).build()).whenComplete((answer, failure) -> {
            if (failure == null) {
                canvass.add(answer);
            } else {
                canvass.addSilent(node.getName());
            }
        });
    }

    private CompletableFuture<WatchReply> call(Node node, WatchRequest request) {
        return dialer.call(Endpoint.of(node, Service.SERVICE_WATCH, 0), request, WatchReply.parser(), TIMEOUT);
    }

    private List<Node> others(List<Node> nodes) {
        return nodes.stream()
                .filter(node -> !node.getName().equals(self.getName()))
                .toList();
    }
}
