package io.cairn.manager.balance;

import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.toSet;

import io.cairn.manager.chain.GroupHealth;
import io.cairn.manager.placement.Spares;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.CodedGroup;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.map.Pools;
import io.cairn.protocol.wire.Demand;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Member;
import io.cairn.protocol.wire.Node;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.LongToDoubleFunction;
import java.util.stream.IntStream;

/**
 * Spreads the reads of a hot group over its replicas, then gives it more of them, and takes those away one by one when
 * it has long been cool.
 */
final class HotGroups implements Tactic {
    private static final Duration COOL = Duration.ofMinutes(5);

    /** A replica is not missed if the rest then get no more than this load from the group. */
    private static final double LITTLE = 0.1;

    /** What a disk copies in a second while it yields to clients. */
    private static final long COPY_SPEED = 20 << 20;

    private static final double NEARLY_FULL = 0.85;

    private record Hot(long group, int readers) {}

    private record Cool(long group, int readers) {}

    private record Costly(long group, int readers) {}

    @Override
    public List<Step> propose(Situation situation) {
        Map<Long, Heat> heats = Heat.survey(situation);
        List<Step> steps = new ArrayList<>();
        heats.forEach((id, heat) -> {
            Group group = situation.map().groups().get(id);
            if (group != null && heat.peak() > 0 && heat.isReadMostly() && isSteady(group, situation.map())) {
                (group.getReaders() == 0 ? spread(group, heat, situation) : grow(group, heat, situation))
                        .ifPresent(steps::add);
            }
        });
        for (Group group : situation.map().groups().values()) {
            if (group.getReaders() > 0) {
                shrink(group, heats.getOrDefault(group.getId(), Heat.NONE), situation)
                        .ifPresent(steps::add);
            }
        }
        return steps;
    }

    /** The nodes of a group's chain, head first. */
    static List<Node> holders(Group group, ClusterMap map) {
        return group.getMembersList().stream()
                .filter(member -> member.getState() == Member.State.SERVING)
                .map(member -> map.nodeOf(member.getDisk()))
                .filter(Objects::nonNull)
                .toList();
    }

    /** Clients otherwise read from the head alone. A group with one replica has only the next step. */
    private static Optional<Step> spread(Group group, Heat heat, Situation situation) {
        int replicas = GroupHealth.replicas(group, situation.map());
        Loads loads = situation.loads();
        boolean othersHaveRoom = holders(group, situation.map()).stream()
                .anyMatch(node -> loads.of(node.getName()) < heat.peak() - Loads.MARGIN);
        if (!othersHaveRoom) {
            return grow(group, heat, situation);
        }
        if (!situation.lasts(new Hot(group.getId(), 0), heat.peak() >= situation.threshold(), Loads.LASTING)) {
            return Optional.empty();
        }
        return Optional.of(new Step(
                Step.Cost.ROLE,
                // Above sparing the node, which would only pass the whole group to the next.
                1 + heat.load(),
                "Spread the reads of group %s over its %s replicas".formatted(nameOf(group), replicas),
                reason(heat, situation),
                Set.of(subject(group), Step.node(heat.hottest())),
                Loads.LASTING,
                shareOfHottest(group),
                draft -> Spares.spreadReads(draft, group.getId())));
    }

    private static Optional<Step> grow(Group group, Heat heat, Situation situation) {
        Loads loads = situation.loads();
        List<Node> holders = holders(group, situation.map());
        double theirs = holders.stream()
                .mapToDouble(node -> loads.of(node.getName()))
                .average()
                .orElse(0);
        long bytes = sizeOf(group, situation);
        List<String> idlest = situation
                .ableNodes()
                .filter(node -> !holders.contains(node) && !node.getSpared())
                .map(Node::getName)
                .filter(node -> loads.of(node) < theirs - Loads.MARGIN)
                .filter(node -> situation.disksOf(node).anyMatch(disk -> hasRoom(disk, bytes)))
                .sorted(comparingDouble(loads::of))
                .toList();
        // The more join at once, the less each has to take.
        IntFunction<List<String>> takersOf = count -> idlest.stream()
                .takeWhile(node -> loads.of(node) + heat.load() / (holders.size() + count) < theirs - Loads.MARGIN / 3)
                .toList();
        int more = IntStream.rangeClosed(1, Math.min(holders.size(), Pools.MAX_REPLICAS - holders.size()))
                .filter(count -> takersOf.apply(count).size() >= count)
                .max()
                .orElse(0);
        // Heat that has not lasted as long as the copy would take is likely to be over before that is done.
        Duration worthwhile = Collections.max(List.of(Loads.LASTING, Duration.ofSeconds(bytes / COPY_SPEED)));
        boolean isHot = more > 0 && theirs >= situation.threshold();
        if (!situation.lasts(new Hot(group.getId(), holders.size()), isHot, worthwhile)) {
            return Optional.empty();
        }
        Set<Long> disks = takersOf.apply(more).stream()
                .flatMap(situation::disksOf)
                .filter(disk -> hasRoom(disk, bytes))
                .map(DiskReport::getId)
                .collect(toSet());
        return Optional.of(new Step(
                Step.Cost.COPY,
                heat.load() / holders.size() - heat.load() / (holders.size() + more),
                "Give group %s %s replicas instead of %s"
                        .formatted(nameOf(group), holders.size() + more, holders.size()),
                reason(heat, situation),
                Set.of(subject(group)),
                Leaders.COOL_DOWN,
                shareOfHottest(group),
                draft -> Spares.add(draft, group.getId(), more, disks::contains)));
    }

    private static Optional<Step> shrink(Group group, Heat heat, Situation situation) {
        int readers = group.getReaders();
        int replicas = GroupHealth.replicas(group, situation.map());
        boolean hasSpares = readers > replicas;
        LongToDoubleFunction fullness = disk -> fullnessOf(disk, situation);
        boolean isCool = heat.load() / (hasSpares ? readers - 1 : 1) < LITTLE;
        boolean isWritten = !heat.isReadMostly();
        boolean lacksSpace = GroupHealth.disks(group).anyMatch(disk -> fullness.applyAsDouble(disk) >= NEARLY_FULL);
        boolean hasCooled = situation.lasts(new Cool(group.getId(), readers), isCool, COOL);
        boolean isCostly = situation.lasts(
                new Costly(group.getId(), readers), hasSpares && (isWritten || (isCool && lacksSpace)), Loads.LASTING);
        if (!hasCooled && !isCostly) {
            return Optional.empty();
        }
        return Optional.of(new Step(
                Step.Cost.COPY,
                LITTLE,
                hasSpares
                        ? "Drop one of group %s's %s replicas, from the fullest disk".formatted(nameOf(group), readers)
                        : "Read group %s from its head again".formatted(nameOf(group)),
                isWritten ? "it is no longer mostly read" : "it is no longer hot",
                Set.of("spares of " + subject(group)),
                Balancer.PERIOD,
                new Gauge(
                        "the count of replicas that share its reads",
                        later -> Math.max(1, groupIn(later, group).getReaders())),
                draft -> Spares.drop(draft, group.getId(), fullness)));
    }

    /** Clients take what more they can get, so a node's load may stay as it is while its share of the reads falls. */
    private static Gauge shareOfHottest(Group original) {
        return new Gauge("the busiest node's share of the group's reads", situation -> {
            Group group = groupIn(situation, original);
            if (group.getMembersList().stream().anyMatch(member -> member.getState() == Member.State.SYNCING)) {
                return Double.NaN;
            }
            LongSummaryStatistics reads = holders(group, situation.map()).stream()
                    .flatMap(node -> situation.disksOf(node.getName()))
                    .flatMap(disk -> disk.getMostReadList().stream())
                    .filter(demand -> demand.getGroup() == group.getId())
                    .mapToLong(Demand::getRead)
                    .summaryStatistics();
            return reads.getSum() == 0 ? 0 : (double) reads.getMax() / reads.getSum();
        });
    }

    private static Group groupIn(Situation situation, Group earlier) {
        return situation.map().groups().getOrDefault(earlier.getId(), Group.getDefaultInstance());
    }

    private static boolean isSteady(Group group, ClusterMap map) {
        return !CodedGroup.holdsShards(group)
                && GroupHealth.isWritable(group)
                && !GroupHealth.lacksCopies(group, map)
                && !GroupHealth.isMoving(group, map)
                && GroupHealth.copies(group) == group.getMembersCount();
    }

    /** Its share, by its hashes, of all that the cluster has of its pool. */
    private static long sizeOf(Group group, Situation situation) {
        GroupId id = GroupId.decode(group.getId());
        long stored = situation
                .ableNodes()
                .flatMap(node -> situation.disksOf(node.getName()))
                .mapToLong(disk -> disk.getPoolBytesOrDefault(id.pool(), 0))
                .sum();
        return (stored / GroupHealth.replicas(group, situation.map())) >> id.bits();
    }

    private static boolean hasRoom(DiskReport disk, long bytes) {
        return disk.getFreeBytes() - bytes > (1 - NEARLY_FULL) * disk.getCapacityBytes();
    }

    private static double fullnessOf(long id, Situation situation) {
        return situation
                .disksOf(situation
                        .map()
                        .disks()
                        .getOrDefault(id, Disk.getDefaultInstance())
                        .getNode())
                .filter(disk -> disk.getId() == id)
                .mapToDouble(disk -> 1 - (double) disk.getFreeBytes() / Math.max(1, disk.getCapacityBytes()))
                .findAny()
                .orElse(0);
    }

    private static String reason(Heat heat, Situation situation) {
        return "it is read at %s MiB/s, and %s"
                .formatted(heat.read() >> 20, situation.loads().describe(heat.hottest()));
    }

    private static String subject(Group group) {
        return "group " + nameOf(group);
    }

    private static GroupId nameOf(Group group) {
        return GroupId.decode(group.getId());
    }
}
