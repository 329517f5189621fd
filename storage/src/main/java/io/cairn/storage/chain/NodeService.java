package io.cairn.storage.chain;

import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.ChainEvent;
import io.cairn.protocol.wire.ChainReport;
import io.cairn.protocol.wire.Heartbeat;
import io.cairn.protocol.wire.Node;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;

/** A node's heartbeats and its reports to the manager. It belongs to one thread, which no disk may stall. */
public final class NodeService {
    private final Self self;
    private final List<Vitals> disks = new ArrayList<>();
    private final Executor loop;
    private final NodeOutbox outbox;
    private final Heartbeats heartbeats;
    private final Set<ChainEvent> events = new LinkedHashSet<>();
    private volatile long epoch;

    public NodeService(Self self, Executor loop, NodeOutbox outbox) {
        this.self = self;
        this.loop = loop;
        this.outbox = outbox;
        this.heartbeats = new Heartbeats(self, disks, outbox);
    }

    /**
     * Takes a map, and says whether the disks are to be given it. They must not have it sooner, or leases would still
     * be granted on chains that they have left. A map counts only if it shows this process, which makes it newer than
     * any that an earlier process acted on, so nothing has to be remembered across a restart.
     */
    public boolean update(ClusterMap map) {
        Node node = map.nodes().get(self.name);
        if (map.epoch() <= epoch || node == null || node.getIncarnation() != self.incarnation) {
            return false;
        }
        epoch = map.epoch();
        heartbeats.update(map);
        return true;
    }

    public void add(Vitals disk) {
        disks.add(disk);
    }

    public void receive(Heartbeat heartbeat) {
        heartbeats.receive(heartbeat);
    }

    /** Reports an event, together with those that follow at once. */
    public void tell(ChainEvent event) {
        if (events.isEmpty()) {
            loop.execute(this::report);
        }
        events.add(event);
    }

    /** Call this every {@link Timing#NODE_TICK}, and do not make up for ticks that were missed. */
    public void tick() {
        boolean peersDoBetter = heartbeats.mostPeersKeepUp();
        disks.forEach(disk -> disk.tick(peersDoBetter));
        heartbeats.tick();
        report();
    }

    private void report() {
        ChainReport.Builder report = ChainReport.newBuilder()
                .setNode(self.name)
                .setIncarnation(self.incarnation)
                .addAllEvents(events);
        events.clear();
        heartbeats.forEachSuspect(peer -> report.putSuspects(peer.getName(), peer.getIncarnation()));
        disks.forEach(disk -> report.addDisks(disk.report()));
        long askedAt = self.now();
        outbox.report(report.build(), newest -> {
            self.leases.receiveFromManager(Leases.Lease.asked(askedAt, newest));
            if (newest > epoch) {
                outbox.wantMap(newest);
            }
        });
    }
}
