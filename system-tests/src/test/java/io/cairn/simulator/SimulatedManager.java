package io.cairn.simulator;

import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.ChainReport;
import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.Node;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Puts a {@link MapKeeper} on the network, and gives up on nodes that stay silent. */
final class SimulatedManager {
    private static final long PERIOD = 250 * Timeline.MILLI;

    final MapKeeper keeper;
    private final World world;
    private final Map<String, Long> heardAt = new LinkedHashMap<>();
    private long awayUntil;
    private long checks;

    SimulatedManager(World world) {
        this.world = world;
        this.keeper = new MapKeeper(world.settings.replicas(), world.settings.groupBits(), this::publish);
        world.time.after(PERIOD, this::check);
    }

    void register(Node node, List<DiskReport> disks) {
        Node known = keeper.map().nodes().get(node.getName());
        if (known == null || known.getIncarnation() < node.getIncarnation()) {
            heardAt.put(node.getName(), world.time.now());
            if (keeper.register(node, disks)) {
                world.count("rollbacks caught by the counter");
            }
            keeper.settle();
        }
    }

    long hear(ChainReport report) {
        heardAt.computeIfPresent(report.getNode(), (_, _) -> world.time.now());
        if (report.getSuspectsCount() > 0) {
            world.count("peers suspected");
        }
        for (DiskReport disk : report.getDisksList()) {
            if (!disk.getUp()) {
                world.count("disks reported hung");
            }
        }
        keeper.hear(report, world.time.now());
        return keeper.map().epoch();
    }

    /** As during an election: nobody reaches the manager, and afterwards it gives every node a fresh start. */
    void goAway(long duration) {
        awayUntil = world.time.now() + duration;
        for (SimulatedNode node : world.nodes) {
            world.network.cut(node.name, Network.MANAGER, duration);
            world.network.cut(Network.MANAGER, node.name, duration);
        }
    }

    private void check() {
        long now = world.time.now();
        if (now <= awayUntil) {
            heardAt.replaceAll((_, _) -> now);
        } else if (++checks % 8 == 0) {
            keeper.raiseEpoch();
        }
        heardAt.forEach((node, at) -> {
            if (now - at > world.settings.silence()) {
                keeper.declareSilent(node);
            }
        });
        world.time.after(PERIOD, this::check);
    }

    private void publish(ClusterMap map) {
        for (SimulatedNode node : world.nodes) {
            world.network.send(Network.MANAGER, node.name, () -> node.deliver(map));
        }
    }
}
