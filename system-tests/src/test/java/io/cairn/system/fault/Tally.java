package io.cairn.system.fault;

import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** The faults so far and the pauses that they caused, as a table. */
final class Tally {
    private static final Duration PROMISED_PAUSE = Duration.ofSeconds(5);

    private record Episode(boolean lasting, Duration pause, Duration took) {}

    private final Map<Fault, List<Episode>> episodes = new EnumMap<>(Fault.class);

    static String seconds(Duration duration) {
        return "%.2f s".formatted(duration.toMillis() / 1000.0);
    }

    void add(Fault fault, boolean lasting, Duration pause, Duration took) {
        episodes.computeIfAbsent(fault, _ -> new ArrayList<>()).add(new Episode(lasting, pause, took));
    }

    @Override
    public String toString() {
        StringBuilder table =
                new StringBuilder(row("Fault", "Count", "Lasting", "Longest pause", "Over 5 s", "Time each"));
        episodes.forEach((fault, some) -> table.append(summary(fault.toString(), some)));
        if (episodes.size() > 1) {
            table.append(summary(
                    "all", episodes.values().stream().flatMap(List::stream).toList()));
        }
        return table.toString();
    }

    private static String summary(String name, List<Episode> some) {
        List<Duration> pauses = some.stream().map(Episode::pause).sorted().toList();
        return row(
                name,
                some.size(),
                some.stream().filter(Episode::lasting).count(),
                seconds(pauses.getLast()),
                pauses.stream()
                        .filter(pause -> pause.compareTo(PROMISED_PAUSE) > 0)
                        .count(),
                seconds(some.stream()
                        .map(Episode::took)
                        .reduce(Duration.ZERO, Duration::plus)
                        .dividedBy(some.size())));
    }

    private static String row(Object... cells) {
        return "%-12s %6s %8s %14s %9s %10s%n".formatted(cells);
    }
}
