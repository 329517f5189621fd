package io.cairn.manager.balance;

import io.cairn.protocol.wire.Node;
import java.util.Map;
import java.util.TreeMap;

/**
 * What the reads of one placement group cost its nodes.
 *
 * @param load the load that they make, on all those nodes together
 * @param peak the highest whole load of a node that has much of its own from them, or 0
 * @param hottest that node
 */
record Heat(long read, long written, double load, double peak, String hottest) {
    static final Heat NONE = new Heat(0, 0, 0, 0, "");

    /** The load from one group that is worth a step. */
    static final double MUCH = 0.25;

    /** By group, for those that some disk counts among its most read. */
    static Map<Long, Heat> survey(Situation situation) {
        Map<Long, Heat> heats = new TreeMap<>();
        situation.ableNodes().map(Node::getName).forEach(node -> {
            long demand = Work.demandOn(node, situation);
            double storage = Work.ofStorage(node, situation).on(node, situation);
            situation
                    .disksOf(node)
                    .flatMap(disk -> disk.getMostReadList().stream())
                    .forEach(group -> {
                        double load = storage * group.getRead() / Math.max(1, demand);
                        double peak = load >= MUCH ? situation.loads().of(node) : 0;
                        heats.merge(
                                group.getGroup(),
                                new Heat(group.getRead(), group.getWritten(), load, peak, node),
                                Heat::plus);
                    });
        });
        return heats;
    }

    /** Each further replica makes every write dearer. */
    boolean isReadMostly() {
        return read >= 10 * written;
    }

    /** Every member sees every write, so those are not added up. */
    private Heat plus(Heat other) {
        return new Heat(
                read + other.read,
                Math.max(written, other.written),
                load + other.load,
                Math.max(peak, other.peak),
                peak >= other.peak ? hottest : other.hottest);
    }
}
