package io.cairn.bench.compare;

import io.cairn.bench.report.Row;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;

/** One measurement that every system of a {@link Tournament} takes in turn. */
interface Event {
    /** What {@code --only} calls it. */
    String id();

    /** Gives a figure for each of its rows. Work of a fixed size ignores the time. */
    Map<Row, Double> measure(Entrant entrant, Duration time) throws IOException, InterruptedException;

    /** Work of the same kind, to warm the system up. */
    default void rehearse(Entrant entrant, Duration time) throws IOException, InterruptedException {
        measure(entrant, time);
    }
}
