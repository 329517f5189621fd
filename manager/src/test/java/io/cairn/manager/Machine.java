package io.cairn.manager;

import static java.util.Comparator.comparingLong;

import io.cairn.protocol.Defaults;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.ChainEvent;
import io.cairn.protocol.wire.ChainReport;
import io.cairn.protocol.wire.Demand;
import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.NodeReport;
import io.cairn.protocol.wire.NodeUsage;
import io.cairn.protocol.wire.Seat;
import io.cairn.protocol.wire.SeatReport;
import io.cairn.protocol.wire.ShardLoad;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;

/** A node of a {@link Fleet}: what it has, and how it is used. */
final class Machine {
    final String name;
    final String rack;

    /** Each disk's size, by its id. */
    final Map<Long, Long> disks = new LinkedHashMap<>();

    final Map<Long, List<Demand>> demands = new HashMap<>();
    final Map<Integer, Double> busy = new HashMap<>();
    final Map<Integer, ShardLoad> shardLoads = new HashMap<>();
    final NodeUsage.Builder usage = NodeUsage.newBuilder().setCores(1);
    boolean running = true;
    double fullness = 0.1;
    long poolBytes = 1 << 20;
    private final long incarnation;
    private long counter;

    Machine(String name, String rack, List<Long> diskSizes, SplittableRandom random) {
        this.name = name;
        this.rack = rack;
        this.incarnation = random.nextLong();
        diskSizes.forEach(size -> disks.put(random.nextLong(), size));
        usage.setProcessors(random.nextLong());
    }

    Node entry() {
        return Node.newBuilder()
                .setName(name)
                .setHost("10.100." + Math.floorMod(name.hashCode(), 256) + ".200")
                .setPort(7400)
                .setRack(rack)
                .build();
    }

    NodeReport report(ClusterMap map, Map<Integer, String> leaders) {
        Node known = map.nodes().getOrDefault(name, Node.getDefaultInstance());
        counter++;
        NodeReport.Builder report = NodeReport.newBuilder()
                .setNode(entry().toBuilder().setIncarnation(incarnation))
                .setReplaces(known.getIncarnation())
                .setUsage(usage.setDisk(fullness))
                .addAllDisks(diskReports());
        for (Seat seat : known.getSeatsList()) {
            SeatReport.Builder held = report.addSeatsBuilder()
                    .setLineage(seat.getLineage())
                    .setGroup(seat.getGroup())
                    .setStamp(1)
                    .setLeads(name.equals(leaders.get(seat.getGroup())))
                    .setBusy(busy.getOrDefault(seat.getGroup(), 0.0))
                    .setSettledEpoch(map.epoch());
            Optional.ofNullable(shardLoads.get(seat.getGroup())).ifPresent(held::setLoad);
        }
        return report.build();
    }

    ChainReport chainReport(List<ChainEvent> events) {
        return ChainReport.newBuilder()
                .setNode(name)
                .setIncarnation(incarnation)
                .addAllEvents(events)
                .addAllDisks(diskReports())
                .build();
    }

    private List<DiskReport> diskReports() {
        List<DiskReport> reports = new ArrayList<>();
        disks.forEach((id, size) -> {
            List<Demand> groups = demands.getOrDefault(id, List.of());
            reports.add(DiskReport.newBuilder()
                    .setId(id)
                    .setPath("/srv/cairn/disk" + reports.size())
                    .setUp(true)
                    .setCapacityBytes(size)
                    .setUsedBytes((long) (fullness * size))
                    .setFreeBytes((long) ((1 - fullness) * size))
                    .putPoolBytes(Defaults.POOL, poolBytes)
                    .setCounter(counter)
                    .setDemand(Demand.newBuilder()
                            .setRead(groups.stream().mapToLong(Demand::getRead).sum())
                            .setWritten(groups.stream()
                                    .mapToLong(Demand::getWritten)
                                    .sum()))
                    .addAllMostRead(groups.stream()
                            .filter(group -> group.getRead() > 0)
                            .sorted(comparingLong(group -> -group.getRead()))
                            .limit(4)
                            .toList())
                    .build());
        });
        return reports;
    }
}
