package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No entry is lost, doubled or cut off from the root, whenever a shard dies and whatever clients do meanwhile. */
class MoveFaultsTest {
    private static final List<String> DIRECTORIES = List.of("/t", "/t/in", "/t/in/deep", "/other");

    static LongStream seeds() {
        long first = Long.getLong("seed", 0);
        return LongStream.range(first, first + Long.getLong("seeds", 3));
    }

    /** A step is one message or one commit. The victims take turns, unless {@code -Dthorough=true} tries all at each. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2   | 3
            1   | 2,3
            2,3 | 1
            """)
    void aCrashAtEachStepOfAMoveASplitAndAMerge(String from, String to) {
        boolean interrupted = true;
        for (int steps = 0; interrupted; steps++) {
            for (int crash = 0; crash < 6; crash++) {
                if (Boolean.getBoolean("thorough") || crash == steps % 6) {
                    interrupted &= crashAfter(steps, 1 + crash % 3, crash < 3, from, to);
                }
            }
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void directoriesMoveConstantlyUnderACrowdAndThroughFaults(long seed) {
        Whereabouts shards = tree(4, seed);
        TestCluster cluster = shards.cluster;
        Random random = cluster.random;
        shards.run("set-policy / trash_seconds: " + (seed % 2) * 1000);
        Map<String, Long> expected = shards.tree("");
        Crowd crowd = new Crowd(cluster, 4, DIRECTORIES);
        cluster.loss = seed % 3 == 0 ? 0 : 0.005;
        cluster.repetition = seed % 3 == 0 ? 0 : 0.05;
        List<String> directories = new ArrayList<>(DIRECTORIES);
        directories.add("/");
        for (int round = 0; round < 40; round++) {
            List<Integer> layout =
                    random.ints(1 + random.nextInt(3), 1, 5).boxed().toList();
            String command = "relocate %s %s"
                    .formatted(
                            directories.get(random.nextInt(directories.size())),
                            layout.toString().replaceAll("[\\[\\]]", ""));
            assertThat(Facts.of(shards.root.call(command)).getFirst()).isIn("ok", "EBUSY");
            cluster.pass(Duration.ofMillis(random.nextInt(40)));
            if (random.nextInt(5) == 0) {
                cluster.crash(1 + random.nextInt(4), random.nextBoolean(), Duration.ofMillis(random.nextInt(30)));
            }
        }
        expected.putAll(crowd.stop());
        Recount.rest(cluster);
        assertThat(shards.isMoving()).isFalse();
        assertThat(shards.tree("")).isEqualTo(expected);

        shards.run("set-policy / pin: 1\nwait 10");
        assertThat(shards.stubs() + shards.splitDirectories()).isZero();
        assertThat(shards.homesOf("/")).containsExactly(1);
        Recount.rest(cluster);
    }

    @ParameterizedTest
    @ValueSource(strings = {"2", "1,2,3"})
    void aLargeDirectoryArrivesThoughItIsNeverLeftAlone(String to) {
        Whereabouts shards = new Whereabouts(3, 0)
                .run("mkdir /t\nmkdir /other\nrelocate /other 3")
                .fill("/t", 2200);
        Map<String, Long> expected = shards.tree("");
        Crowd crowd = new Crowd(shards.cluster, 12, List.of("/t", "/t", "/other"));
        shards.run("wait 0.02\nrelocate /t " + to).arrive();
        expected.putAll(crowd.stop());
        Recount.rest(shards.cluster);
        assertThat(shards.tree("")).isEqualTo(expected);
    }

    /** Returns whether the move was still under way. */
    private static boolean crashAfter(int steps, int victim, boolean replicated, String from, String to) {
        Whereabouts shards = tree(3, 0).run("relocate /t " + from).arrive();
        TestCluster cluster = shards.cluster;
        Map<String, Long> expected = shards.tree("");
        shards.run("relocate /t " + to);
        for (int i = 0; i < steps; i++) {
            cluster.proceed();
        }
        boolean interrupted = shards.isMoving();
        cluster.crash(victim, replicated, Duration.ofMillis(5));
        Crowd crowd = new Crowd(cluster, 2, DIRECTORIES);
        cluster.pass(Duration.ofMillis(3));
        expected.putAll(crowd.stop());
        Recount.rest(cluster);

        String when = "after a crash of shard " + victim + " at step " + steps;
        assertThat(shards.tree("")).as(when).isEqualTo(expected);
        assertThat(shards.isMoving()).as(when).isFalse();
        assertThat(shards.splitDirectories()).as(when).isEqualTo(to.contains(",") ? 1 : 0);
        assertThat(to).as(when).contains("" + shards.homeOf("/t/f0"), "" + shards.homeOf("/t/in/deep"));
        return interrupted;
    }

    /** It takes two batches or more. */
    private static Whereabouts tree(int count, long seed) {
        Whereabouts shards = new Whereabouts(count, seed)
                .run("mkdir-p /t/in/deep\nmkdir /other")
                .fill("/t", 5)
                .run("link /t/f0 /other/same");
        for (int i = 0; i < 5; i++) {
            shards.burden("/t/f" + i);
        }
        return shards;
    }

    @Test
    void aNameThatFollowsItsInodeWaitsUntilThatHasArrived() {
        int caught = 0;
        for (long seed = 0; seed < 12; seed++) {
            ClusterScenario scenario = new ClusterScenario(4, seed).run("""
                    mkdir /c
                    mkdir /d
                    place /c 3
                    place /d 4
                    create /d/f
                    mv /d/f /c/f
                    wait 3
                    """);
            TestCluster cluster = scenario.cluster;
            long file = scenario.inodeAt("/c/f");
            String lookup = "@2! lookup %d f => inode=%d".formatted(scenario.inodeAt("/c"), file);
            cluster.loss = 0.3;
            Placing.move(cluster, file, 2);
            cluster.loss = 0;
            cluster.pass(Duration.ofMillis(5));

            caught += cluster.homeOf(file) == 0 ? 1 : 0;

            scenario.run("@3 move_directory { path: '/c' shards: 2 }")
                    .run("wait 0.3")
                    .run(lookup);
        }
        assertThat(caught).isPositive();
    }
}
