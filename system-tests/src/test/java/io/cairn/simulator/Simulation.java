package io.cairn.simulator;

import java.util.List;
import java.util.Map;

/** One run: faults strike a busy cluster, then heal, and everything is checked. All of it follows from the seed. */
final class Simulation {
    private Simulation() {}

    /** Returns how often each thing happened. */
    static Map<String, Long> run(long seed, Sabotage sabotage) {
        Timeline time = new Timeline(seed);
        World world = new World(time, Settings.draw(time, sabotage));
        try {
            play(world);
        } catch (RuntimeException | AssertionError e) {
            throw new AssertionError(
                    "Seed %d failed; repeat it with -Dsimulator.start=%d -Dsimulator.seeds=1. %s: %s"
                            .formatted(seed, seed, world.settings, e.getMessage()),
                    e);
        }
        return world.counts;
    }

    private static void play(World world) {
        Timeline time = world.time;
        Faults faults = new Faults(world);
        long growth = time.chance(0.15) ? 2 * Timeline.SECOND : 0;
        world.nodes.forEach(node -> time.after(time.upTo(growth), node::start));
        time.run(50 * Timeline.MILLI);
        world.trickle(new SimulatedClient(world), () -> !faults.areHealed());
        for (int round = 0; round < 18; round++) {
            // Faults come in the middle of operations, and sometimes in the middle of recovering from the last one.
            world.burst(6);
            time.run(time.upTo(12 * Timeline.MILLI));
            if (time.chance(0.7)) {
                faults.strike();
            }
            world.burst(3);
            if (time.chance(0.4)) {
                time.anyOf(world.disks()).takeSnapshot();
            }
            time.run(time.upTo(time.anyOf(List.of(10L, 100L, 1000L, 2000L)) * Timeline.MILLI));
        }
        faults.heal();
        world.burst(6);
        time.run(10 * Timeline.MILLI);
        world.settle();
        world.check();
        if (time.chance(0.1)) {
            aftershock(world, faults);
        }
    }

    private static void aftershock(World world, Faults faults) {
        Timeline time = world.time;
        time.run(4 * Timeline.SECOND);
        world.settle();
        world.disks().stream().filter(_ -> time.chance(0.5)).forEach(SimulatedDisk::takeSnapshot);
        world.burst(10);
        time.run(time.upTo(30 * Timeline.MILLI));
        faults.rollBackUnwitnessed();
        world.burst(6);
        time.run(10 * Timeline.MILLI);
        world.settle();
        world.check();
    }
}
