package io.cairn.manager.balance;

import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.SeatReport;

/**
 * Something that a node does, by what it takes. Nothing measures that exactly: the process's CPU time is shared out
 * among its Raft groups by their event loops', and what is left is put down to storage.
 */
record Work(double cores, double bytesPerSecond) {
    /** A group's cost, with Raft's own threads, for each core that its event loop uses. */
    private static final double RAFT_FACTOR = 2;

    /** Errs on the high side, since a leadership that overloads its new node would only be handed on again. */
    private static final double LEADER_FACTOR = 3;

    static Work ofLeading(Node node, int group, Situation situation) {
        double all = busyLoops(node.getName(), situation);
        double own = situation.reports().seat(node, group).getBusy();
        double most = all == 0 ? 0 : situation.loads().ownCores(node.getName()) * own / all;
        return new Work(Math.min(most, LEADER_FACTOR * own), 0);
    }

    static Work ofStorage(String node, Situation situation) {
        long demand = demandOn(node, situation);
        if (demand == 0) {
            return new Work(0, 0);
        }
        Loads loads = situation.loads();
        return new Work(Math.max(0, loads.ownCores(node) - RAFT_FACTOR * busyLoops(node, situation)), (double)
                Math.min(demand, loads.usage(node).getTraffic()));
    }

    /** What clients read and write on a node's disks. */
    static long demandOn(String node, Situation situation) {
        return situation
                .disksOf(node)
                .mapToLong(disk -> disk.getDemand().getRead() + disk.getDemand().getWritten())
                .sum();
    }

    Work times(double share) {
        return new Work(cores * share, bytesPerSecond * share);
    }

    /** The load that it makes, or would make, on a node. */
    double on(String node, Situation situation) {
        return situation.loads().costOf(cores, bytesPerSecond, node);
    }

    private static double busyLoops(String node, Situation situation) {
        return situation.reports().of(node).getSeatsList().stream()
                .mapToDouble(SeatReport::getBusy)
                .sum();
    }
}
