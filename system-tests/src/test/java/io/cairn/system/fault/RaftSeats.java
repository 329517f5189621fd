package io.cairn.system.fault;

import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.Seat;
import io.cairn.system.fault.rig.Rig;
import java.util.List;

final class RaftSeats {
    /** Three in the manager, and three in the one shard. */
    private static final int SEATS = 6;

    private RaftSeats() {}

    /** Waits until both Raft groups have three voting members again, none of them the given node. */
    static ClusterMap awaitReplacementOf(String lost, Rig rig) {
        return rig.await("the replacement of " + lost, rig.observer()::map, map -> {
            List<Seat> seats = map.nodes().values().stream()
                    .flatMap(node -> node.getSeatsList().stream())
                    .toList();
            return seats.size() == SEATS
                    && seats.stream().allMatch(seat -> seat.getState() == Seat.State.VOTING)
                    && map.nodes().get(lost).getSeatsCount() == 0;
        });
    }
}
