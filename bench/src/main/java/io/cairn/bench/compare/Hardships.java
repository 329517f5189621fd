package io.cairn.bench.compare;

import io.cairn.bench.options.Options;
import io.cairn.bench.options.Selection;
import io.cairn.bench.report.Row;
import io.cairn.bench.rig.CacheLimit;
import io.cairn.cli.bench.Trial;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Some of a table's work again, without what flatters it: on JVMs that are cold, and with too little page cache. */
final class Hardships {
    private static final String COLD = "cold";
    private static final String UNCACHED = "uncached";
    private static final int STREAMS_PER_CACHE = 4;

    /** Less would leave no room for the processes to grow between two looks at them. */
    private static final long LEAST_CACHE_BYTES = 128 << 20;

    private final Options options;
    private final Selection selection;
    private final Function<Trial, Event> calls;

    /** @param calls makes the table's event for a trial */
    Hardships(Options options, Selection selection, Function<Trial, Event> calls) {
        this.options = options;
        this.selection = selection;
        this.calls = calls;
    }

    /** All that {@code --only} may name in a table that has these ids. */
    static List<String> idsBeside(Stream<String> ids) {
        return Stream.concat(ids, Stream.of(COLD, UNCACHED)).toList();
    }

    /** For a system that has just started. */
    void measureCold(Tournament tournament, Entrant entrant) throws IOException, InterruptedException {
        if (wantsUncached()) {
            CacheLimit.requireAvailable();
        }
        if (selection.has(COLD)) {
            entrant.settle();
            measure(tournament, entrant, "Cold JVM", List.of("small-write:16", "mixed-write", "mixed-read"));
        }
    }

    /** It leaves the system's caches cold, so it comes after the rounds. */
    void measureUncached(Tournament tournament, Entrant entrant) throws IOException, InterruptedException {
        if (wantsUncached()) {
            entrant.contender().stopCaching();
            entrant.site().dropCache();
            CacheLimit.run(
                    entrant.processes(),
                    Math.max(LEAST_CACHE_BYTES, options.scale().bytes() / STREAMS_PER_CACHE),
                    () -> measure(tournament, entrant, "Uncached", List.of("write", "read", "random-read:16")));
        }
    }

    /** It needs root, so it is not among the defaults. */
    private boolean wantsUncached() {
        return options.all || options.only().contains(UNCACHED);
    }

    private void measure(Tournament tournament, Entrant entrant, String condition, List<String> trials)
            throws IOException, InterruptedException {
        for (Trial trial : Trial.select(trials)) {
            tournament.measure(entrant, new Under(condition, calls.apply(trial)));
        }
    }

    private record Under(String condition, Event work) implements Event {
        @Override
        public String id() {
            return work.id();
        }

        @Override
        public Map<Row, Double> measure(Entrant entrant, Duration time) throws IOException, InterruptedException {
            Map<Row, Double> figures = new LinkedHashMap<>();
            work.measure(entrant, time).forEach((row, figure) -> figures.put(row.under(condition), figure));
            return figures;
        }
    }
}
