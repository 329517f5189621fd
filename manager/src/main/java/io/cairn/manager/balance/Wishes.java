package io.cairn.manager.balance;

import static java.util.Objects.requireNonNull;

import io.cairn.manager.map.Draft;
import io.cairn.manager.member.Reports;
import io.cairn.manager.member.Seats;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Seat;
import java.time.Duration;
import java.util.function.Consumer;

/**
 * The marks by which seats are asked to lead, or to make way. Each is taken off once it is fulfilled or has had its
 * time, so that no old wish moves a leadership when a node comes back.
 */
public final class Wishes {
    private static final Duration TO_LEAD = Duration.ofSeconds(5);
    private static final Duration TO_MAKE_WAY = Duration.ofMinutes(1);

    private record Place(String node, int group) {}

    private final Streaks streaks = new Streaks();

    /** Has a group's leader hand over to another member. */
    public static void lead(Draft draft, int group, String node) {
        change(draft, node, group, seat -> seat.setPreferred(true));
    }

    /** Has a group replace a member by the least loaded node that suits its racks. */
    public static void makeWay(Draft draft, int group, String node) {
        change(draft, node, group, seat -> seat.setUnwanted(true));
    }

    void plan(Draft draft, Reports reports, long now) {
        streaks.turn();
        ClusterMap map = draft.topology();
        for (Node node : map.nodes().values()) {
            for (Seat seat : node.getSeatsList()) {
                if (!seat.getPreferred() && !seat.getUnwanted()) {
                    continue;
                }
                int group = seat.getGroup();
                long age = now - streaks.since(new Place(node.getName(), group), now);
                if (seat.getPreferred() && (reports.seat(node, group).getLeads() || age >= TO_LEAD.toNanos())) {
                    change(draft, node.getName(), group, Seat.Builder::clearPreferred);
                }
                if (seat.getUnwanted() && age >= TO_MAKE_WAY.toNanos() && isSettled(map, group)) {
                    change(draft, node.getName(), group, Seat.Builder::clearUnwanted);
                }
            }
        }
    }

    /** Whether all of a group's members vote. */
    static boolean isSettled(ClusterMap map, int group) {
        return Seats.holders(map.nodes().values(), group).stream()
                .allMatch(node -> Seats.isIn(Seat.State.VOTING, node, group));
    }

    private static void change(Draft draft, String name, int group, Consumer<Seat.Builder> change) {
        Node.Builder node = requireNonNull(draft.topology().nodes().get(name)).toBuilder();
        node.getSeatsBuilderList().stream()
                .filter(seat -> seat.getGroup() == group)
                .forEach(change);
        draft.put(node.build());
    }
}
