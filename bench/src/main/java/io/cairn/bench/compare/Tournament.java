package io.cairn.bench.compare;

import io.cairn.bench.contender.Contender;
import io.cairn.bench.report.Report;
import io.cairn.bench.report.Row;
import io.cairn.cli.bench.Samples;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The order of the measurements. Only one system works at a time, and it has settled before the next one starts. */
final class Tournament {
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
        if (!entrant.contender().takesPartIn(Contender.SHELL)) {
            return;
        }
        entrant.secondsToListRoot();
        for (int round = 0; round < rounds; round++) {
            record(Row.LIST_ROOT, entrant, entrant.secondsToListRoot());
        }
    }

    /** Goes through the events again and again, at least once, until the time is up. Zero skips it. */
    void warmUp(Entrant entrant, List<Event> events, Duration length) throws IOException, InterruptedException {
        if (events.isEmpty() || length.isZero()) {
            return;
        }
        System.err.println("Warming up " + entrant.name());
        Duration slice = Collections.min(List.of(time, length.dividedBy(events.size())));
        long deadline = System.nanoTime() + (entrant.contender().compilesAsItRuns() ? length.toNanos() : 0);
        for (int i = 0; i < events.size() || System.nanoTime() - deadline < 0; i++) {
            Event event = events.get(i % events.size());
            if (entrant.contender().takesPartIn(event.id())) {
                event.rehearse(entrant, slice);
            }
        }
        entrant.settle();
    }

    /** The systems take turns at each event, so that a slow spell of the machine hits them alike. */
    void play(List<Entrant> entrants, List<Event> events, Interlude beforeRound)
            throws IOException, InterruptedException {
        List<Entrant> order = new ArrayList<>(entrants);
        for (int round = 1; round <= rounds && !events.isEmpty(); round++) {
            System.err.println("Round " + round + " of " + rounds);
            beforeRound.run();
            for (Event event : events) {
                for (Entrant entrant : order) {
                    measure(entrant, event);
                }
            }
            Collections.rotate(order, 1);
        }
    }

    /** For events that no peer can run. One untimed go at each makes its files and warms it up. */
    void playAlone(Entrant entrant, List<Event> events) throws IOException, InterruptedException {
        for (Event event : events) {
            System.err.println("Preparing " + event.id());
            event.rehearse(entrant, time.multipliedBy(3));
            entrant.settle();
        }
        play(List.of(entrant), events, () -> {});
    }

    void measure(Entrant entrant, Event event) throws IOException, InterruptedException {
        if (entrant.contender().takesPartIn(event.id())) {
            event.measure(entrant, time).forEach((row, figure) -> record(row, entrant, figure));
            entrant.settle();
        }
    }

    private void record(Row row, Entrant entrant, double figure) {
        if (!row.isDetail()) {
            System.err.printf("  %-9s %-56s %10s%n", entrant.name(), row.title(), Samples.format(figure));
        }
        report.add(row, entrant.name(), figure);
    }
}
