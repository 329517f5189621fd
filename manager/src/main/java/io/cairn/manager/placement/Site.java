package io.cairn.manager.placement;

import static java.util.Objects.requireNonNull;

import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.Crush;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.Node;

/**
 * All about a disk and its node that bears on placement.
 *
 * @param weight what is left of it after shedding; 0 for a disk that may hold nothing
 * @param sheds it has given up weight for being too full
 */
record Site(
        long disk, String node, String rack, long incarnation, long weight, boolean up, boolean spared, boolean sheds) {
    static Site of(Disk disk, ClusterMap map) {
        Node node = requireNonNull(map.nodeOf(disk.getId()));
        return new Site(
                disk.getId(),
                node.getName(),
                node.getRack(),
                node.getIncarnation(),
                Crush.mayHold(disk, map) ? Crush.weightOf(disk, node) : 0,
                map.isUp(disk.getId()),
                node.getSpared(),
                disk.getShed() > 0);
    }

    boolean mayHold() {
        return weight > 0;
    }
}
