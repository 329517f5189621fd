package io.cairn.node.link;

import io.cairn.manager.balance.Weights;
import io.cairn.node.load.Meter;
import io.cairn.protocol.map.Restores;
import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.NodeReport;
import io.cairn.protocol.wire.Roster;
import io.cairn.protocol.wire.SeatReport;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Gathers what this node has to say of itself. */
public final class OwnReport {
    private final DiskRevocations diskRevocations = new DiskRevocations();
    private final Node self;
    private final Meter meter;
    private final Peers peers;
    private final Supplier<List<DiskReport>> disks;
    private final Supplier<List<SeatReport>> seats;
    private final Consumer<NodeReport.Builder> jobs;

    /** The last epoch that showed this process, or 0. A restore may leave a node out without having drained it. */
    private long registeredIn;

    private volatile boolean stopping;

    /** {@code jobs} adds their part. */
    public OwnReport(
            Node self,
            Peers peers,
            Supplier<List<DiskReport>> disks,
            Supplier<List<SeatReport>> seats,
            Consumer<NodeReport.Builder> jobs) {
        this.self = self;
        this.meter = Meter.of(self);
        this.peers = peers;
        this.disks = disks;
        this.seats = seats;
        this.jobs = jobs;
    }

    void markStopping() {
        stopping = true;
    }

    /** Call it on the node's loop. */
    NodeReport get() {
        Roster roster = peers.roster();
        long known =
                Peers.find(roster, self.getName()).map(Node::getIncarnation).orElse(0L);
        if (known == self.getIncarnation()) {
            registeredIn = roster.getEpoch();
        }
        List<DiskReport> ownDisks = disks.get();
        boolean revocationsKept = diskRevocations.keep(roster.getRevokedList(), ownDisks);
        NodeReport.Builder report = NodeReport.newBuilder()
                .setNode(self.toBuilder().setStopping(stopping))
                .setReplaces(known)
                .setRegistered(registeredIn > Restores.rangeOf(roster.getEpoch()))
                .setPid(ProcessHandle.current().pid())
                .setUsage(meter.read(ownDisks))
                .addAllDisks(ownDisks)
                .addAllSeats(seats.get())
                .setRevocationsEpoch(revocationsKept ? peers.revocationsEpoch() : 0);
        jobs.accept(report);
        // The manager weighs it again, by the cluster's settings.
        return Weights.weigh(report, Weights.DEFAULTS).build();
    }
}
