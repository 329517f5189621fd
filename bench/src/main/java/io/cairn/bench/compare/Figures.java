package io.cairn.bench.compare;

import io.cairn.bench.report.Chart;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The manual's page of figures, and its chart. */
public final class Figures {
    private final StringBuilder tables = new StringBuilder();
    private final Map<String, List<Chart.Bar>> bars = new LinkedHashMap<>();

    public void add(String heading, Comparison.Outcome outcome) {
        tables.append("\n## ").append(heading).append("\n\n").append(outcome.markdown());
        bars.put(heading, outcome.bars());
    }

    public void writeTo(Path docs, List<String> arguments) throws IOException {
        Files.writeString(docs.resolve("figures.svg"), Chart.of(bars));
        Path page = Files.writeString(docs.resolve("figures.md"), """
                # Figures

                `bench/run %s` wrote this page. [Performance](performance.md) gives the method, and says what holds each row back.

                ![Cairn against the best peer of each row](figures.svg)
                %s""".formatted(String.join(" ", arguments), tables));
        System.err.println("Wrote " + page + " and its chart.");
    }
}
