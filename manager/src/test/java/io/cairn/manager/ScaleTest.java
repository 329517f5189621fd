package io.cairn.manager;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.protocol.wire.GetStatus;
import io.cairn.protocol.wire.Heartbeat;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;

/** Prints the figures of docs/balancing.md. The property {@code scale.nodes} makes the cluster larger, as there. */
class ScaleTest {
    private static final int NODES = Integer.getInteger("scale.nodes", 20);
    private static final int RACKS = 20;
    private static final List<Long> DISKS = Collections.nCopies(10, 16 * Fleet.TEBIBYTE);
    private static final int FRAME_BYTES = 17;

    /** A node sends so many of each a second. */
    private static final int NODE_REPORTS = 2;

    private static final int CHAIN_REPORTS = 4;
    private static final int HEARTBEATS = 4;

    private final SoftAssertions softly = new SoftAssertions();
    private final Fleet fleet = new Fleet(1, NODES, RACKS, DISKS);

    /** The planning in one tick. */
    private long nanosAtRest;

    @Test
    void disksStayWithinFivePercentOfTheMeanAndLittleMoves() {
        report("Founded", 0);
        int mapBytes = fleet.map().whole().getSerializedSize();
        System.out.printf(
                "%d groups; the map has %.1f MiB%n", fleet.map().groups().size(), mapBytes / 1048576.0);
        reportIdleCost();

        grow("One node joins", 1);
        Machine lost = fleet.machine("node" + NODES / 2);
        lose("One node is lost", List.of(lost));
        grow("A tenth more nodes join", NODES / 10);
        lose(
                "A rack is lost",
                fleet.machines.values().stream()
                        .filter(machine -> machine.rack.equals("rack7"))
                        .toList());
        fleet.failOver("node2");
        fleet.settle();
        report("The manager fails over", 0);

        assertThat(fleet.map().whole().getSerializedSize()).isLessThan(16 << 20);
        softly.assertAll();
    }

    private void grow(String change, int nodes) {
        IntStream.range(0, nodes).forEach(index -> fleet.add("rack" + index % RACKS, DISKS));
        fleet.settle();
        report(change, 3.0 * nodes / running());
    }

    private void lose(String change, List<Machine> machines) {
        double least = 3.0 * machines.size() / running();
        machines.forEach(machine -> machine.running = false);
        fleet.run(Fleet.GRACE.plusSeconds(5));
        fleet.settle();
        report(change, least);
    }

    /** The least is what must be copied for all disks to hold the same. */
    private void report(String change, double least) {
        DoubleSummaryStatistics fills = fleet.fills();
        System.out.printf(
                "%-24s disks %+.1f%% to %+.1f%%; copied %s; in %d s, planning took %.1f s more than at rest, at most %.2f s at once%n",
                change + ":",
                100 * (fills.getMin() - 1),
                100 * (fills.getMax() - 1),
                least == 0 ? "-" : "%.2f times the least".formatted(fleet.copied / least),
                fleet.ticksRun,
                (fleet.planningNanos - fleet.ticksRun * nanosAtRest) / 1e9,
                fleet.longestTaskNanos / 1e9);
        softly.assertThat(fills.getMin()).as(change).isGreaterThan(0.95);
        softly.assertThat(fills.getMax()).as(change).isLessThan(1.05);
        softly.assertThat(least == 0 ? 0 : fleet.copied / least).as(change).isLessThan(1.3);
        assertThat(fleet.status().getDegradedGroups()).isZero();
        resetCounts();
    }

    /** A tick has one report of each kind from each node and one plan, so those are scaled up to their real rates. */
    private void reportIdleCost() {
        int ticks = 30;
        fleet.run(Fleet.TICK.multipliedBy(ticks));
        nanosAtRest = fleet.planningNanos / ticks;
        System.out.printf(
                "At rest, the manager takes at most %.2f cores for reports, and %.2f for planning%n",
                CHAIN_REPORTS * fleet.hearingNanos / 1e9 / ticks, 4 * fleet.planningNanos / 1e9 / ticks);
        resetCounts();
        fleet.failOver("node1");
        fleet.settle();
        resetCounts();
        reportStatus("The first status of an epoch", GetStatus.getDefaultInstance(), 1);
        reportStatus("A further status", GetStatus.getDefaultInstance(), 10);
        reportStatus(
                "A scrape of a node",
                GetStatus.newBuilder().setBrief(true).setNode("node1").build(),
                NODES);
        Machine machine = fleet.machine("node" + NODES);
        long reports = NODE_REPORTS
                        * (FRAME_BYTES
                                + (long) machine.report(fleet.map(), fleet.leaders)
                                        .getSerializedSize())
                + CHAIN_REPORTS
                        * (FRAME_BYTES + (long) machine.chainReport(List.of()).getSerializedSize());
        long peers = fleet.groupsOn(machine).stream()
                        .flatMap(group -> group.getMembersList().stream())
                        .map(fleet::holder)
                        .distinct()
                        .count()
                - 1;
        System.out.printf(
                "The manager receives %d reports, %.1f MB, a second. A node has %d peers, and sends them %d messages, %.2f MB, a second%n",
                (NODE_REPORTS + CHAIN_REPORTS) * NODES,
                reports * NODES / 1e6,
                peers,
                2 * HEARTBEATS * peers,
                HEARTBEATS * peers * heartbeatBytes(machine) / 1e6);
    }

    private void reportStatus(String kind, GetStatus request, int times) {
        long start = Fleet.cpuNanos();
        long bytes = 0;
        for (int i = 0; i < times; i++) {
            bytes += fleet.term.status(request).toByteArray().length;
        }
        System.out.printf(
                "%s takes %.2f ms, and has %d bytes%n", kind, (Fleet.cpuNanos() - start) / 1e6 / times, bytes / times);
    }

    /** A question and an answer. */
    private long heartbeatBytes(Machine machine) {
        Heartbeat.Builder beat = Heartbeat.newBuilder()
                .setNode(machine.name)
                .setAskerIncarnation(-1)
                .setAskedAt(1);
        long question = beat.build().getSerializedSize();
        beat.getGrantBuilder().setEpoch(fleet.map().epoch()).putAllFreeBytes(machine.disks);
        return 2 * FRAME_BYTES + question + beat.build().getSerializedSize();
    }

    private void resetCounts() {
        fleet.copied = 0;
        fleet.ticksRun = 0;
        fleet.hearingNanos = 0;
        fleet.planningNanos = 0;
        fleet.longestTaskNanos = 0;
    }

    private long running() {
        return fleet.machines.values().stream()
                .filter(machine -> machine.running)
                .count();
    }
}
