package io.cairn.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.storage.chain.Incident;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs seeds from {@code simulator.start}, {@code simulator.seeds} of them. */
class SimulationTest {
    private static final int QUICK_BATCH = 400;

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void noFaultBreaksAPromiseAndEveryRecoveryPathRuns() {
        long start = Long.getLong("simulator.start", 0);
        long seeds = Long.getLong("simulator.seeds", QUICK_BATCH);
        Map<String, Long> counts = new TreeMap<>();

        for (long seed = start; seed < start + seeds; seed++) {
            Simulation.run(seed, Sabotage.NONE).forEach((what, count) -> counts.merge(what, count, Long::sum));
        }

        counts.forEach((what, count) -> System.out.printf("%,14d  %s%n", count, what));
        if (seeds >= QUICK_BATCH) {
            assertThat(counts.keySet())
                    .containsAll(
                            Stream.of(Incident.values()).map(Incident::name).toList())
                    .contains(
                            "STALE_ERA",
                            "ENOSPC",
                            "FORGOTTEN",
                            "appends",
                            "appends taken in part",
                            "appends to closed objects",
                            "splits with a member OFFLINE",
                            "splits with a member SYNCING",
                            "splits of read-only groups",
                            "splits of inactive groups",
                            "commits torn off",
                            "recoveries interrupted",
                            "payloads garbled",
                            "peers suspected",
                            "disks reported hung",
                            "disks wiped",
                            "rollbacks caught by the counter",
                            "rollbacks left to peers");
        }
    }

    @Test
    void aSeedAlwaysGivesTheSameRun() {
        for (long seed = 0; seed < 20; seed++) {
            assertThat(Simulation.run(seed, Sabotage.NONE)).isEqualTo(Simulation.run(seed, Sabotage.NONE));
        }
    }

    @ParameterizedTest
    @EnumSource(names = "NONE", mode = EnumSource.Mode.EXCLUDE)
    void takingAwayASafeguardShowsInWhatClientsSee(Sabotage sabotage) {
        assertThat(LongStream.range(0, 5000)
                        .filter(seed -> misleadsClients(seed, sabotage))
                        .findFirst())
                .isPresent();
    }

    private static boolean misleadsClients(long seed, Sabotage sabotage) {
        try {
            Simulation.run(seed, sabotage);
            return false;
        } catch (AssertionError e) {
            return e.getMessage().contains(History.VIOLATION);
        }
    }
}
