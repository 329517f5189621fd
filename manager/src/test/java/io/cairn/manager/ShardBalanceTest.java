package io.cairn.manager;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.BalanceSettings;
import io.cairn.protocol.wire.Shard;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The real manager over simulated shards. The property {@code balance.seeds} asks for more seeds. */
class ShardBalanceTest {
    private static final int SEEDS = Integer.getInteger("balance.seeds", 2);
    private static final int SECONDS = 300;
    private static final int ALL = ShardTraffic.SUBTREES;

    private final Fleet fleet = Fleet.of(4);
    private final ShardTraffic traffic = new ShardTraffic(fleet);

    private record Outcome(double done, boolean cameToRest) {}

    enum Workload {
        STEADY,
        BURSTY,
        OSCILLATING
    }

    @Test
    void oneShardOfOneMemberGrowsToOneForEachNodeAndFollowsAShiftWithinAMinute() throws CairnException {
        fleet.term.requests().setShardMembers(1);
        traffic.want(4, 0, ALL / 2);
        traffic.run(ofSeconds(60));
        assertThat(traffic.run(ofSeconds(5))).isGreaterThan(3.2);
        assertThat(fleet.map().shards().values())
                .flatExtracting(Shard::getMembersList)
                .hasSize(4)
                .doesNotHaveDuplicates();

        traffic.want(4, ALL / 2, ALL);
        traffic.run(ofSeconds(55));
        assertThat(traffic.run(ofSeconds(5))).isGreaterThan(3.2);
        assertThat(fleet.steps())
                .allSatisfy(step -> assertThat(step.getReason()).isNotEmpty());
    }

    @Test
    void nodesThatShareTheirProcessorsStayWithOneShard() {
        fleet.machines.values().forEach(machine -> machine.usage.setProcessors(7));
        traffic.want(4, 0, ALL);
        traffic.run(ofMinutes(3));

        assertThat(fleet.map().shards()).hasSize(1);
    }

    @Test
    void nothingIsFoundedForPinnedLoadOrWhileBalancingIsOff() {
        IntStream.range(0, ALL).forEach(traffic.pinned::add);
        traffic.want(4, 0, ALL);
        traffic.run(ofMinutes(1));
        fleet.adjust(BalanceSettings.newBuilder().setOn(false));
        traffic.pinned.clear();
        traffic.run(ofMinutes(1));

        assertThat(fleet.map().shards()).hasSize(1);
    }

    @Test
    void idleShardsRetireUnlessPinnedAndAreUsedAgainBeforeAnyIsFounded() throws CairnException {
        fleet.term.requests().setShardMembers(1);
        traffic.want(4, 0, ALL);
        traffic.run(ofMinutes(2));
        traffic.pinned.add(IntStream.range(0, ALL)
                .filter(subtree -> traffic.owners[subtree] == 3)
                .findAny()
                .orElseThrow());
        traffic.want(0, 0, ALL);
        traffic.run(ofMinutes(9));
        assertThat(fleet.map().shards().values()).noneMatch(Shard::getDormant);

        traffic.run(ofMinutes(3));
        assertThat(fleet.map().shards().values())
                .extracting(Shard::getDormant)
                .containsExactly(false, true, false, true);
        assertThat(traffic.owners).containsOnly(1, 3);

        traffic.want(4, 0, ALL);
        traffic.run(ofMinutes(2));
        assertThat(fleet.map().shards().values()).hasSize(4).noneMatch(Shard::getDormant);
    }

    @Test
    void loadThatComesInLargePiecesIsNotPassedBackAndForth() {
        assertThat(play(Workload.STEADY, 28, true).cameToRest()).isTrue();
    }

    @Test
    void aVeryLargeShardIsDividedOnce() {
        traffic.inodesEach = 1_000_000;
        traffic.run(ofMinutes(6));

        assertThat(fleet.map().shards()).hasSize(2);
        assertThat(IntStream.of(traffic.owners).filter(shard -> shard == 2)).hasSize(ALL / 2);
    }

    @ParameterizedTest
    @EnumSource
    void onIsNeverMoreThanFivePercentWorseThanOffAndASteadyLoadComesToRest(Workload workload) {
        DoubleSummaryStatistics ratios = new DoubleSummaryStatistics();
        for (int seed = 0; seed < SEEDS; seed++) {
            Outcome on = play(workload, seed, true);
            double ratio = on.done() / play(workload, seed, false).done();
            ratios.accept(ratio);
            assertThat(ratio).as("on against off, with seed %d", seed).isGreaterThanOrEqualTo(0.95);
            assertThat(workload != Workload.STEADY || on.cameToRest())
                    .as("no change in the last third, with seed %d", seed)
                    .isTrue();
        }
        System.out.printf(
                "%s shards, on against off: least %.3f, mean %.3f, most %.3f%n",
                workload, ratios.getMin(), ratios.getAverage(), ratios.getMax());
    }

    private static Outcome play(Workload workload, long seed, boolean on) {
        SplittableRandom random = new SplittableRandom(seed);
        Fleet fleet = new Fleet(seed, random.nextInt(3, 7), 1, List.of(Fleet.TEBIBYTE));
        fleet.adjust(BalanceSettings.newBuilder().setOn(on));
        ShardTraffic traffic = new ShardTraffic(fleet);
        double cores = random.nextDouble(0.6, 3);
        int width = 1 << random.nextInt(6);
        int turn = random.nextInt(3, 60);
        Set<String> lateLayouts = new HashSet<>();
        for (int second = 0; second < SECONDS; second++) {
            boolean odd = second / turn % 2 == 1;
            int from = workload == Workload.OSCILLATING && odd ? ALL / 2 : 0;
            traffic.want(workload == Workload.BURSTY && odd ? 0.05 : cores, from, from + width);
            traffic.run(Fleet.TICK);
            // An order that finds nothing to move is repeated, ever more seldom, so the layout counts and not the
            // steps.
            if (second >= 2 * SECONDS / 3) {
                lateLayouts.add(Arrays.toString(traffic.owners) + fleet.leaders);
            }
        }
        return new Outcome(traffic.done, lateLayouts.size() == 1);
    }
}
