package io.cairn.simulator;

import static io.cairn.simulator.Timeline.MILLI;
import static io.cairn.simulator.Timeline.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.wire.Group;
import io.cairn.storage.chain.Sizes;
import io.cairn.storage.store.ReadResult;
import io.netty.buffer.ByteBuf;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The scrub and the mending of damaged blocks, in simulated time. */
class RotTest {
    private static final int SEEDS = 30;

    @Test
    void mendingAmidMutationsAndChainChangesLeavesIdenticalReplicas() {
        for (int seed = 0; seed < SEEDS; seed++) {
            World world = start(seed);
            assertThatCode(() -> rotWhileBusy(world)).as("seed %d", seed).doesNotThrowAnyException();
        }
    }

    @Test
    void theScrubIsThrottledAndResumesAfterARestart() {
        World world = start(1);
        ObjectId object = world.objects.getFirst();
        int lastCell = 900 << 10;
        long offset = (long) lastCell * Operation.CELL;
        world.clients.getFirst().mutate(object, new Operation.Write(0, lastCell, 1, world.nextMark()), _ -> {});
        world.settle();
        SimulatedNode node = world.nodes.getFirst();
        SimulatedDisk disk = node.disks.getFirst();
        disk.memory().corrupt(object, offset);

        node.scrub(Duration.ofDays(1));
        world.time.run(35 * SECOND);
        assertThat(isDamaged(disk, object, offset)).as("900 MiB take 45 s").isTrue();
        node.crash();
        node.start();
        node.scrub(Duration.ofDays(1));

        assertThat(world.runUntil("the block is mended", SECOND, () -> !isDamaged(disk, object, offset)))
                .isLessThan(25 * SECOND);
    }

    private static void rotWhileBusy(World world) {
        Timeline time = world.time;
        ObjectId object = world.objects.getFirst();
        world.nodes.forEach(node -> node.scrub(Duration.ZERO));
        world.slowDisks = 0.3;
        world.network.mishap = 0.02;
        List<SimulatedNode> rotting = world.nodes.subList(1, world.nodes.size());
        for (int step = 0; step < 300; step++) {
            time.anyOf(world.clients).mutate(object, anyMutation(world), _ -> {});
            time.anyOf(rotting).disks.getFirst().memory().corrupt(object, time.upTo(Operation.CELLS * Operation.CELL));
            if (time.chance(0.005)) {
                time.anyOf(rotting).pause(4 * SECOND);
            }
            time.run(time.upTo(40 * MILLI));
        }
        world.slowDisks = 0;
        world.network.mishap = 0;
        time.run(5 * SECOND);
        world.settle();
        world.runUntil(
                "all is mended", SECOND, () -> world.disks().stream().noneMatch(disk -> isDamaged(disk, object, 0)));
        Group group = world.map().groupOf(object);
        assertThat(world.disks().stream()
                        .map(disk -> World.contents(disk.memory(), group))
                        .distinct())
                .hasSize(1);
    }

    private static Operation anyMutation(World world) {
        int cell = (int) world.time.upTo(Operation.CELLS - 1);
        if (world.time.chance(0.1)) {
            return world.time.chance(0.2) ? new Operation.Delete() : new Operation.Cut(++world.era, cell);
        }
        return new Operation.Write(world.era, cell, 1, world.nextMark());
    }

    private static boolean isDamaged(SimulatedDisk disk, ObjectId object, long offset) {
        List<ReadResult<ByteBuf>> results = new ArrayList<>();
        disk.memory().readVerified(object, offset, 1 << 16, results::add);
        return results.getFirst() instanceof ReadResult.Damaged;
    }

    private static World start(long seed) {
        World world = new World(new Timeline(seed), Settings.plain(3, Sizes.DEFAULT));
        world.nodes.forEach(SimulatedNode::start);
        world.time.run(SECOND);
        world.settle();
        return world;
    }
}
