package io.cairn.simulator.sharing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs seeds from {@code simulator.start}, {@code simulator.seeds} of them. */
class SharingSimulationTest {
    private static final int QUICK_BATCH = 400;

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void noFaultBreaksAPromiseAndEveryRecoveryPathRuns() {
        long start = Long.getLong("simulator.start", 0);
        long seeds = Long.getLong("simulator.seeds", QUICK_BATCH);
        Map<Event, Long> counts = new EnumMap<>(Event.class);
        for (long seed = start; seed < start + seeds; seed++) {
            Sharing.run(seed, Sabotage.NONE).forEach((event, count) -> counts.merge(event, count, Long::sum));
        }
        counts.forEach((event, count) -> System.out.printf("%,14d  %s%n", count, event));
        if (seeds >= QUICK_BATCH) {
            assertThat(counts).containsOnlyKeys(Event.values());
        }
    }

    @Test
    void aSeedAlwaysGivesTheSameRun() {
        for (long seed = 0; seed < 10; seed++) {
            assertThat(Sharing.run(seed, Sabotage.NONE)).isEqualTo(Sharing.run(seed, Sabotage.NONE));
        }
    }

    @ParameterizedTest
    @EnumSource(names = "NONE", mode = EnumSource.Mode.EXCLUDE)
    void takingAwayASafeguardShowsInWhatProgramsSee(Sabotage sabotage) {
        assertThat(LongStream.range(0, 2000).anyMatch(seed -> breaksAPromise(seed, sabotage)))
                .isTrue();
    }

    private static boolean breaksAPromise(long seed, Sabotage sabotage) {
        try {
            Sharing.run(seed, sabotage);
            return false;
        } catch (AssertionError e) {
            return e.getMessage().contains(World.VIOLATION);
        }
    }
}
