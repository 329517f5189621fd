package io.cairn.manager.placement;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.cairn.manager.chain.GroupHealth;
import io.cairn.manager.map.Draft;
import io.cairn.manager.member.Reports;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.Crush;
import io.cairn.protocol.watch.Events;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.DiskReport;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Takes weight from a disk that is filling up ahead of the others, so that some of its groups move away before it
 * refuses their writes, and gives the weight back once the disk has room. It goes a step at a time, and each step waits
 * until the last one's moves have been made and show in the disk's reports.
 */
public final class Shedding {
    private static final Duration PERIOD = Duration.ofSeconds(5);

    private static final double FILLING_UP = 0.7;
    private static final double ROOMY = 0.5;

    /** How far from the mean a disk has to be for a move to be worth it. */
    private static final double MARGIN = 0.05;

    private Set<Long> busyBefore = Set.of();
    private long lookedAt;

    public Shedding(long now) {
        this.lookedAt = now;
    }

    public void plan(Draft draft, Reports reports, long now) {
        if (now - lookedAt < PERIOD.toNanos()) {
            return;
        }
        lookedAt = now;
        ClusterMap map = draft.map();
        Map<Long, DiskReport> disks = reports.workingDisks(map);
        disks.keySet().removeIf(id -> !Crush.mayHold(requireNonNull(map.disks().get(id)), map));
        double mean = fullness(disks.values());
        Set<Long> busy = busyDisks(map);
        // With no more disks than replicas, each has every group whatever it weighs.
        boolean thereIsAChoice = disks.size() > Defaults.REPLICAS;
        disks.forEach((id, report) -> {
            if (!busy.contains(id) && !busyBefore.contains(id)) {
                double own = fullness(List.of(report));
                Disk disk = requireNonNull(map.disks().get(id));
                if (thereIsAChoice && own >= FILLING_UP && own > mean + MARGIN) {
                    double excess = 1 - Math.max(FILLING_UP, mean) / own;
                    step(draft, disk, report, 1 + (int) (excess * (Crush.SHED_STEPS - disk.getShed())));
                } else if (own < ROOMY || own < mean - MARGIN) {
                    step(draft, disk, report, -1);
                }
            }
        });
        busyBefore = busy;
    }

    private static void step(Draft draft, Disk disk, DiskReport report, int change) {
        int shed = Math.clamp((long) disk.getShed() + change, 0, Crush.SHED_STEPS - 1);
        if (shed != disk.getShed()) {
            draft.put(disk.toBuilder().setShed(shed).build());
            Events.PLACEMENT.info("The disk %s of %s is %d%% full, so it now has %d/%d of its weight"
                    .formatted(
                            report.getPath(),
                            disk.getNode(),
                            Math.round(100 * fullness(List.of(report))),
                            Crush.SHED_STEPS - shed,
                            Crush.SHED_STEPS));
        }
    }

    /** Not those that groups are moving to: one that is too full to take them in would wait for ever. */
    private static Set<Long> busyDisks(ClusterMap map) {
        return map.groups().values().stream()
                .filter(group -> GroupHealth.isMoving(group, map))
                .flatMap(group -> group.getActiveDisksList().stream())
                .collect(toSet());
    }

    /** What other programs have taken counts too, as it blocks writes just the same. */
    private static double fullness(Collection<DiskReport> disks) {
        double capacity =
                disks.stream().mapToDouble(DiskReport::getCapacityBytes).sum();
        return 1 - disks.stream().mapToDouble(DiskReport::getFreeBytes).sum() / Math.max(1, capacity);
    }
}
