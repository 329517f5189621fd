package io.cairn.system.fault;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.system.fault.rig.Vitals;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/** Samples of what some processes hold, which must not grow. */
final class Footprints {
    private record Gauge(String name, long noise, ToLongFunction<Vitals> reading) {}

    private record Series(String process, Gauge gauge) {}

    private static final List<Gauge> GAUGES = List.of(
            new Gauge("KiB of heap", 2 << 10, vitals -> vitals.heapBytes() >> 10),
            new Gauge("MiB resident", 16, vitals -> vitals.residentBytes() >> 20),
            new Gauge("threads", 4, Vitals::threads),
            new Gauge("descriptors", 8, Vitals::descriptors));

    private final Map<Series, List<Long>> samples = new LinkedHashMap<>();
    private final Path folder;

    /** The folder gets each sample's table of classes, to find a leak by. */
    Footprints(Path folder) {
        this.folder = folder;
    }

    /** Gives the sample as a line. */
    String sample(String process, long pid) throws IOException {
        Vitals vitals = Vitals.of(pid);
        StringBuilder line = new StringBuilder("%-8s".formatted(process));
        for (Gauge gauge : GAUGES) {
            long reading = gauge.reading().applyAsLong(vitals);
            samples.computeIfAbsent(new Series(process, gauge), _ -> new ArrayList<>())
                    .add(reading);
            line.append(" %,7d %s".formatted(reading, gauge.name()));
        }
        int number = samples.get(new Series(process, GAUGES.getFirst())).size();
        Files.writeString(folder.resolve("%s-heap-%02d.log".formatted(process, number)), vitals.classes());
        return line.toString();
    }

    /** A process that has been restarted shows nothing by being flat, so it is not judged. */
    void requireFlatBut(String restarted) {
        List<String> growing = new ArrayList<>();
        System.out.print(row("Median of", "", "First third", "Second", "Last", ""));
        samples.forEach((series, readings) -> {
            assertThat(readings)
                    .as("the samples of a run, which must be longer")
                    .hasSizeGreaterThanOrEqualTo(Trend.LEAST_SAMPLES);
            Trend trend = Trend.of(readings);
            Gauge gauge = series.gauge();
            boolean judged = !series.process().equals(restarted);
            boolean flat = trend.isFlat(gauge.noise());
            String verdict = !judged ? "restarted" : flat ? "flat" : "GROWS";
            System.out.print(row(series.process(), gauge.name(), trend.first(), trend.middle(), trend.last(), verdict));
            if (judged && !flat) {
                growing.add(series.process() + ": " + gauge.name());
            }
        });
        assertThat(growing).as("figures that grow").isEmpty();
    }

    private static String row(Object... cells) {
        return "%-10s %-13s %11s %8s %8s  %s%n".formatted(cells);
    }
}
