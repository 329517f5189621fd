package io.cairn.storage.chain;

import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Heartbeat;
import io.cairn.protocol.wire.LeaseGrant;
import io.cairn.protocol.wire.Member;
import io.cairn.protocol.wire.Node;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Asks each node that shares a group with this one for a lease, and grants theirs. Offline members are asked too, so
 * that a node behind a broken link stays under suspicion after it has been taken out.
 */
final class Heartbeats {
    private static final class Peer {
        final Node node;
        int silentTicks;

        /** For how much longer it counts as slow. Disks that stall together do not recover at the same instant. */
        int slowTicks;

        Peer(Node node) {
            this.node = node;
        }
    }

    private final Self self;
    private final List<Vitals> disks;
    private final NodeOutbox outbox;
    private ClusterMap map = ClusterMap.EMPTY;
    private Map<String, Peer> peers = Map.of();

    Heartbeats(Self self, List<Vitals> disks, NodeOutbox outbox) {
        this.self = self;
        this.disks = disks;
        this.outbox = outbox;
    }

    void update(ClusterMap newer) {
        map = newer;
        Map<String, Peer> known = peers;
        peers = new LinkedHashMap<>();
        for (Node node : neighbours()) {
            Peer peer = new Peer(node);
            peers.put(node.getName(), peer);
            Peer old = known.get(node.getName());
            if (old != null && old.node.getIncarnation() == node.getIncarnation()) {
                peer.silentTicks = old.silentTicks;
                peer.slowTicks = old.slowTicks;
            } else {
                ask(peer);
            }
        }
    }

    void tick() {
        for (Peer peer : peers.values()) {
            peer.silentTicks = Math.min(peer.silentTicks + 1, Timing.NODE_TICKS_TO_SUSPECT);
            peer.slowTicks = Math.max(peer.slowTicks - 1, 0);
            ask(peer);
        }
    }

    void receive(Heartbeat heartbeat) {
        if (heartbeat.hasGrant()) {
            accept(heartbeat);
        } else {
            grant(heartbeat);
        }
    }

    /** Whether most of the peers answer, and have had no slow disk of late. */
    boolean mostPeersKeepUp() {
        long keepingUp = peers.values().stream()
                .filter(peer -> peer.slowTicks == 0 && peer.silentTicks < Timing.NODE_TICKS_TO_CALL_SLOW)
                .count();
        return 2 * keepingUp > peers.size();
    }

    void forEachSuspect(Consumer<Node> action) {
        for (Peer peer : peers.values()) {
            if (peer.silentTicks == Timing.NODE_TICKS_TO_SUSPECT) {
                action.accept(peer.node);
            }
        }
    }

    private void ask(Peer peer) {
        outbox.send(
                peer.node,
                Heartbeat.newBuilder()
                        .setNode(self.name)
                        .setAskerIncarnation(self.incarnation)
                        .setAskedAt(self.now())
                        .build());
    }

    private void grant(Heartbeat question) {
        Node asker = map.nodes().get(question.getNode());
        if (asker == null) {
            return;
        }
        LeaseGrant.Builder grant = LeaseGrant.newBuilder()
                .setEpoch(map.epoch())
                .setSlow(disks.stream().anyMatch(Vitals::isSlow));
        for (Vitals disk : disks) {
            DiskReport report = disk.report();
            grant.putFreeBytes(report.getId(), report.getFreeBytes());
        }
        self.leases.grant(asker.getName(), self.now());
        outbox.send(
                asker, question.toBuilder().setNode(self.name).setGrant(grant).build());
    }

    private void accept(Heartbeat answer) {
        Peer peer = peers.get(answer.getNode());
        if (peer == null || answer.getAskerIncarnation() != self.incarnation) {
            return;
        }
        LeaseGrant grant = answer.getGrant();
        peer.silentTicks = 0;
        if (grant.getSlow()) {
            peer.slowTicks = Timing.NODE_TICKS_TO_CALL_HUNG;
        }
        self.leases.receive(answer.getNode(), Leases.Lease.asked(answer.getAskedAt(), grant.getEpoch()));
        self.freeBytes.putAll(grant.getFreeBytesMap());
        if (grant.getEpoch() > map.epoch()) {
            outbox.wantMap(grant.getEpoch());
        }
    }

    /** Includes this node if two of its disks share a group. */
    private Collection<Node> neighbours() {
        Node own = map.nodes().get(self.name);
        Map<String, Node> neighbours = new LinkedHashMap<>();
        for (Group group : map.groups().values()) {
            List<Node> nodes = new ArrayList<>();
            for (Member member : group.getMembersList()) {
                Node node = map.nodeOf(member.getDisk());
                if (node != null) {
                    nodes.add(node);
                }
            }
            if (nodes.remove(own)) {
                nodes.forEach(node -> neighbours.put(node.getName(), node));
            }
        }
        return neighbours.values();
    }
}
