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
 * @param shed how many steps of its weight it has given up for being too full
 */
record Site(long disk, String node, String rack, long incarnation, long weight, boolean up, boolean spared, int shed) {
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
                disk.getShed());
    }

    boolean sheds() {
        return shed > 0;
    }

    /** Whether it stays too full though much has moved away, as when another program has taken the space. */
    boolean isFull() {
        return shed >= Crush.SHED_STEPS / 2;
    }

    boolean mayHold() {
        return weight > 0;
    }
}
