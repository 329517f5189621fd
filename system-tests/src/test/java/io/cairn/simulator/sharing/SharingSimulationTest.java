package io.cairn.simulator.sharing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs seeds from {@code simulator.start}, {@code simulator.seeds} of them. */
class SharingSimulationTest {
    private static final int QUICK_BATCH = 100;
    private static final int QUICK_BATCH_WITH_MOVES = 10;
    private static final int QUICK_BATCH_BEHIND = 4;

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void noFaultBreaksAPromiseAndEveryRecoveryPathRuns() {
        long seeds = Long.getLong("simulator.seeds", QUICK_BATCH);
        Set<Event> happened = run(seeds, 1, false);
        if (seeds >= QUICK_BATCH) {
            assertThat(happened)
                    .isEqualTo(EnumSet.complementOf(EnumSet.of(
                            Event.REFERRAL, Event.MOVED_FILE_CLAIMED, Event.WRITTEN_BEHIND, Event.QUEUE_LOST)));
        }
    }

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void norDoesItWhileTheFilesMoveBetweenThreeShards() {
        long seeds = Long.getLong("simulator.seeds", QUICK_BATCH_WITH_MOVES);
        Set<Event> happened = run(seeds, 3, false);
        if (seeds >= QUICK_BATCH_WITH_MOVES) {
            assertThat(happened).contains(Event.REFERRAL, Event.MOVED_FILE_CLAIMED);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void norDoesItWhileTheClientsWriteBehind(int shards) {
        long seeds = Long.getLong("simulator.seeds", QUICK_BATCH_BEHIND);
        Set<Event> happened = run(seeds, shards, true);
        if (seeds >= QUICK_BATCH) {
            assertThat(happened).contains(Event.WRITTEN_BEHIND);
        }
    }

    @Test
    void aSeedAlwaysGivesTheSameRun() {
        for (long seed = 0; seed < 10; seed++) {
            assertThat(Sharing.run(seed, Sabotage.NONE, 1, false))
                    .isEqualTo(Sharing.run(seed, Sabotage.NONE, 1, false));
        }
    }

    @ParameterizedTest
    @EnumSource(names = "NONE", mode = EnumSource.Mode.EXCLUDE)
    @Tag("ci")
    void takingAwayASafeguardShowsInWhatProgramsSee(Sabotage sabotage) {
        assertThat(LongStream.range(0, 2000).anyMatch(seed -> breaksAPromise(seed, sabotage)))
                .isTrue();
    }

    private static Set<Event> run(long seeds, int shards, boolean writeBehind) {
        long start = Long.getLong("simulator.start", 0);
        Map<Event, Long> counts = new EnumMap<>(Event.class);
        for (long seed = start; seed < start + seeds; seed++) {
            Sharing.run(seed, Sabotage.NONE, shards, writeBehind)
                    .forEach((event, count) -> counts.merge(event, count, Long::sum));
        }
        counts.forEach((event, count) -> System.out.printf("%,14d  %s%n", count, event));
        return counts.keySet();
    }

    private static boolean breaksAPromise(long seed, Sabotage sabotage) {
        try {
            Sharing.run(seed, sabotage, 1, false);
            return false;
        } catch (AssertionError e) {
            return e.getMessage().contains(World.VIOLATION);
        }
    }
}
