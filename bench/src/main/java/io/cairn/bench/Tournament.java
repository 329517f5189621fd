package io.cairn.bench;

import io.cairn.cli.bench.Result;
import io.cairn.cli.bench.Samples;
import io.cairn.cli.bench.Trial;
import io.cairn.cli.bench.Workload;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The order of the measurements. Only one system works at a time, and it has settled before the next one starts. */
final class Tournament {
    private static final int MEBIBYTES_PER_GIBIBYTE = 1024;

    private final Report report;
    private final int rounds;
    private final Duration time;

    /** One round's measurement of the machine. */
    interface Interlude {
        void run() throws IOException, InterruptedException;
    }

    Tournament(Report report, int rounds, Duration time) {
        this.report = report;
        this.rounds = rounds;
        this.time = time;
    }

    /** Call this right after the system has started. */
    void measureStartUp(Entrant entrant) throws IOException, InterruptedException {
        entrant.settle();
        record(Row.COLD_START, entrant, entrant.coldStartSeconds());
        record(Row.IDLE_MEMORY, entrant, entrant.residentMebibytes());
        entrant.secondsToListRoot();
        for (int round = 0; round < rounds; round++) {
            record(Row.LIST_ROOT, entrant, entrant.secondsToListRoot());
        }
    }

    /** Goes through the trials again and again, at least once, until the time is up. Zero skips it. */
    void warmUp(Entrant entrant, List<Trial> trials, Duration length) throws IOException, InterruptedException {
        if (trials.isEmpty() || length.isZero()) {
            return;
        }
        System.err.println("Warming up " + entrant.name());
        Duration slice = Collections.min(List.of(time, length.dividedBy(trials.size())));
        long deadline = System.nanoTime() + length.toNanos();
        for (int i = 0; i < trials.size() || System.nanoTime() - deadline < 0; i++) {
            entrant.measure(trials.get(i % trials.size()), slice);
        }
        entrant.settle();
    }

    /** The systems take turns at each trial, so that a slow spell of the machine hits them alike. */
    void play(List<Entrant> entrants, List<Trial> trials, Interlude beforeRound)
            throws IOException, InterruptedException {
        List<Entrant> order = new ArrayList<>(entrants);
        for (int round = 1; round <= rounds && !trials.isEmpty(); round++) {
            System.err.println("Round " + round + " of " + rounds);
            beforeRound.run();
            for (Trial trial : trials) {
                for (Entrant entrant : order) {
                    measure(entrant, trial);
                }
            }
            Collections.rotate(order, 1);
        }
    }

    /** For trials that no peer can run. One untimed go at each makes its files and warms it up. */
    void playAlone(Entrant entrant, List<Trial> trials) throws IOException, InterruptedException {
        for (Trial trial : trials) {
            System.err.println("Preparing " + trial.workload().id());
            entrant.measure(trial, time.multipliedBy(3));
            entrant.settle();
        }
        play(List.of(entrant), trials, () -> {});
    }

    private void measure(Entrant entrant, Trial trial) throws IOException, InterruptedException {
        Result result = entrant.measure(trial, time);
        record(Row.of(trial), entrant, result.value());
        if (trial.workload() == Workload.WRITE) {
            record(Row.WRITE_CPU, entrant, result.cpuSeconds() * MEBIBYTES_PER_GIBIBYTE / result.work());
        }
        entrant.settle();
    }

    private void record(Row row, Entrant entrant, double figure) {
        System.err.printf("  %-8s %-55s %10s%n", entrant.name(), row.title(), Samples.format(figure));
        report.add(row, entrant.name(), figure);
    }
}
