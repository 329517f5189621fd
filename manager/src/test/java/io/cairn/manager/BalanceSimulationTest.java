package io.cairn.manager;

import static java.util.stream.Collectors.joining;

import io.cairn.protocol.wire.BalanceSettings;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The same seeded workloads with balancing on and off. The property {@code balance.seeds} asks for more of them. */
class BalanceSimulationTest {
    private static final int SEEDS = Integer.getInteger("balance.seeds", 3);
    private static final int SECONDS = 300;

    private record Outcome(double done, int lateSteps, String steps) {}

    /** Changes the traffic, at some second. */
    private interface Script {
        void at(int second);
    }

    enum Workload {
        STEADY,
        BURSTY,
        OSCILLATING
    }

    @Test
    void aSteadyLoadIsNoWorseOffAndComesToRest() {
        compare(Workload.STEADY);
    }

    @ParameterizedTest
    @EnumSource(names = {"BURSTY", "OSCILLATING"})
    void aChangingLoadIsNeverMoreThanFivePercentWorseOff(Workload workload) {
        compare(workload);
    }

    private static void compare(Workload workload) {
        SoftAssertions softly = new SoftAssertions();
        DoubleSummaryStatistics ratios = new DoubleSummaryStatistics();
        for (int seed = 0; seed < SEEDS; seed++) {
            Outcome on = play(workload, seed, true);
            double ratio = on.done() / play(workload, seed, false).done();
            ratios.accept(ratio);

            softly.assertThat(ratio)
                    .as("on against off, with seed %d:%s", seed, on.steps())
                    .isGreaterThanOrEqualTo(0.95);
            softly.assertThat(workload == Workload.STEADY ? on.lateSteps() : 0)
                    .as("steps in the second half, with seed %d:%s", seed, on.steps())
                    .isZero();
        }
        System.out.printf(
                "%s, on against off: least %.3f, mean %.3f, most %.3f%n",
                workload, ratios.getMin(), ratios.getAverage(), ratios.getMax());
        softly.assertAll();
    }

    private static Outcome play(Workload workload, long seed, boolean on) {
        SplittableRandom random = new SplittableRandom(seed);
        Fleet fleet = new Fleet(seed, random.nextInt(3, 9), 1, List.of(Fleet.TEBIBYTE));
        fleet.adjust(BalanceSettings.newBuilder().setOn(on));
        Traffic traffic = new Traffic(fleet);
        List<Long> groups = List.copyOf(fleet.map().groups().keySet());
        double each = random.nextDouble(0.1, 0.6) * fleet.machines.size() / 24;
        for (int flow = 0; flow < 24; flow++) {
            traffic.reads.put(groups.get(random.nextInt(groups.size())), each * 0.7);
            traffic.writes.put(groups.get(random.nextInt(groups.size())), each * 0.1);
        }
        traffic.metadata = random.nextDouble(0.05, 0.6);
        Script script = script(workload, random, () -> disturbance(fleet, traffic, random));
        int earlySteps = 0;
        for (int second = 0; second < SECONDS; second++) {
            script.at(second);
            traffic.run(Fleet.TICK);
            earlySteps = second == SECONDS / 2 ? fleet.steps().size() : earlySteps;
        }
        return new Outcome(
                traffic.done,
                fleet.steps().size() - earlySteps,
                fleet.steps().stream()
                        .map(step -> "%n%s: %s; %s".formatted(step.getAction(), step.getReason(), step.getEffect()))
                        .collect(joining()));
    }

    private static Script script(Workload workload, SplittableRandom random, Supplier<Consumer<Boolean>> disturbances) {
        Map<Integer, List<Runnable>> plan = new HashMap<>();
        ObjIntConsumer<Runnable> at = (change, second) ->
                plan.computeIfAbsent(second, _ -> new ArrayList<>()).add(change);
        switch (workload) {
            case STEADY -> disturbances.get().accept(true);
            case BURSTY -> {
                for (int second = random.nextInt(20); second < SECONDS; second += random.nextInt(5, 40)) {
                    Consumer<Boolean> burst = disturbances.get();
                    at.accept(() -> burst.accept(true), second);
                    second += random.nextInt(2, 25);
                    at.accept(() -> burst.accept(false), second);
                }
            }
            case OSCILLATING -> {
                List<Consumer<Boolean>> sides = Stream.generate(disturbances)
                        .limit(random.nextInt(2, 4))
                        .toList();
                int turn = random.nextInt(5, 60);
                for (int second = 0; second < SECONDS; second += turn) {
                    Consumer<Boolean> side = sides.get(second / turn % sides.size());
                    at.accept(() -> side.accept(true), second);
                    at.accept(() -> side.accept(false), second + turn);
                }
            }
        }
        return second -> plan.getOrDefault(second, List.of()).forEach(Runnable::run);
    }

    /** Something that can be switched on and off: another program, a hot group, or a rush on the metadata. */
    private static Consumer<Boolean> disturbance(Fleet fleet, Traffic traffic, SplittableRandom random) {
        String node = "node" + random.nextInt(1, 4);
        long group = List.copyOf(fleet.map().groups().keySet()).get(random.nextInt(32));
        double cores = random.nextDouble(0.5, 5);
        return switch (random.nextInt(6)) {
            case 0, 1, 2 ->
                on -> {
                    traffic.hogged.remove(node);
                    traffic.hogged.addAll(on ? Set.of(node) : Set.of());
                };
            case 3 -> on -> traffic.reads.merge(group, on ? cores : -cores, (a, b) -> Math.max(0, a + b));
            case 4 -> on -> traffic.writes.merge(group, on ? cores / 4 : -cores / 4, (a, b) -> Math.max(0, a + b));
            default -> on -> traffic.metadata += on ? cores / 3 : -cores / 3;
        };
    }
}
