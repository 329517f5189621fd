package io.cairn.node.link;

import io.cairn.manager.chain.GroupHealth;
import io.cairn.manager.member.Seats;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.Node;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Has the other nodes go on without this one before it stops, which spares clients the seconds that it takes to notice
 * a death. Nothing depends on it: at any point the node can just as well be killed.
 */
public final class Farewell {
    /** Each step takes a few round trips, unless the cluster is in trouble. */
    private static final Duration PATIENCE = Duration.ofSeconds(4);

    /** The map cannot say that the others are gone if the manager has gone with them. */
    private static final Duration PATIENCE_WITHOUT_MANAGER = Duration.ofSeconds(1);

    private static final Duration POLL_PERIOD = Duration.ofMillis(10);

    private final String self;
    private final ClusterLink link;
    private final Supplier<Future<Void>> resign;

    /** {@code resign} starts handing over the node's leaderships. */
    public Farewell(String self, ClusterLink link, Supplier<Future<Void>> resign) {
        this.self = self;
        this.link = link;
        this.resign = resign;
    }

    /** Chains go first, so that nodes which are all stopped at once learn of that before they hand anything around. */
    public void take() {
        link.announceStop();
        if (await(this::hasLeftChains)) {
            await(resign.get()::isDone);
        }
    }

    /** Returns whether there is any point in a further step. */
    private boolean await(BooleanSupplier done) {
        long startedAt = System.nanoTime();
        long managerSeenAt = startedAt;
        while (othersGoOn() && !done.getAsBoolean()) {
            long now = System.nanoTime();
            if (link.hasManager()) {
                managerSeenAt = now;
            }
            if (now - managerSeenAt >= PATIENCE_WITHOUT_MANAGER.toNanos()) {
                return false;
            }
            if (now - startedAt >= PATIENCE.toNanos()) {
                break;
            }
            LockSupport.parkNanos(POLL_PERIOD.toNanos());
        }
        return othersGoOn();
    }

    /** Whether the manager keeps a majority, without which no chain can change. */
    private boolean othersGoOn() {
        ClusterMap map = link.map();
        List<Node> members = Seats.holders(map.nodes().values(), Seats.MANAGER);
        long staying = members.stream()
                .filter(node ->
                        node.getUp() && !node.getStopping() && !node.getName().equals(self))
                .count();
        return map.nodes().containsKey(self) && staying > members.size() / 2;
    }

    /** Until a new chain is active, it may need this node to surrender its leases. */
    private boolean hasLeftChains() {
        ClusterMap map = link.map();
        return map.nodes().getOrDefault(self, Node.getDefaultInstance()).getStopping()
                && map.groups().values().stream()
                        .filter(GroupHealth::isActivating)
                        .flatMapToLong(GroupHealth::disks)
                        .mapToObj(map::nodeOf)
                        .noneMatch(node -> node != null && node.getName().equals(self));
    }
}
