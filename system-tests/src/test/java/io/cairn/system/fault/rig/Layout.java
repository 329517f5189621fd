package io.cairn.system.fault.rig;

import io.cairn.node.NodeConfig;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * The shape of a cluster under test.
 *
 * @param disks how many each node has
 * @param separateDisks whether each disk is a volume of its own, or shares one with its node's directory
 * @param joiners how many of the last nodes are no founders, and are left for the scenario to start
 */
public record Layout(List<Integer> disks, boolean separateDisks, long volumeBytes, Duration grace, int joiners) {
    /** Each node has one volume, for its directory and its one disk. */
    public static Layout ofNodes(int count) {
        return new Layout(Collections.nCopies(count, 1), false, 2L << 30, NodeConfig.DEFAULT_GRACE_PERIOD, 0);
    }

    /** One node for each number, with so many disks, each on a volume of its own. */
    public static Layout ofDisks(Integer... counts) {
        return new Layout(List.of(counts), true, 2L << 30, NodeConfig.DEFAULT_GRACE_PERIOD, 0);
    }

    public Layout withVolumesOf(long bytes) {
        return new Layout(disks, separateDisks, bytes, grace, joiners);
    }

    public Layout withGrace(Duration period) {
        return new Layout(disks, separateDisks, volumeBytes, period, joiners);
    }

    public Layout withJoiners(int count) {
        return new Layout(disks, separateDisks, volumeBytes, grace, count);
    }
}
