package io.cairn.bench.report;

import static java.util.stream.Collectors.joining;

import io.cairn.bench.contender.CairnCluster;
import io.cairn.bench.report.Goal.Figure;
import io.cairn.bench.report.Goal.ShareOfLimit;
import io.cairn.bench.report.Goal.ShareOfPeer;
import io.cairn.bench.report.Goal.TimesAppender;
import io.cairn.bench.report.Goal.TimesBest;
import io.cairn.bench.report.Goal.TimesPeer;
import io.cairn.cli.bench.Samples;
import io.cairn.cli.bench.Trial;
import io.cairn.cli.bench.Workload;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The figures of a run, and their tables in Markdown. Rows are in the order of their first figure. */
public final class Report {
    private final String subject;
    private final List<String> systems;
    private final List<String> peers;
    private final Map<Row, Map<String, List<Double>>> rows = new LinkedHashMap<>();
    private final Map<Limit, List<Double>> limits = new EnumMap<>(Limit.class);

    public Report(List<String> systems) {
        this(CairnCluster.NAME, systems);
    }

    private Report(String subject, List<String> systems) {
        this.subject = subject;
        this.systems = systems;
        this.peers = systems.stream().filter(system -> !isCairn(system)).toList();
    }

    /** The rows in which another setting of Cairn has goals of its own, or nothing if it has no figure in them. */
    public Optional<Report> about(String setting, Map<Row, Goal> goals) {
        Report report = new Report(
                setting, Stream.concat(Stream.of(setting), peers.stream()).toList());
        rows.forEach((row, figures) -> {
            Goal goal = goals.get(row);
            if (goal != null && figures.containsKey(setting)) {
                report.rows.put(row.withGoal(goal), figures);
            }
        });
        return report.rows.isEmpty() ? Optional.empty() : Optional.of(report);
    }

    public void add(Row row, String system, double figure) {
        rows.computeIfAbsent(row, _ -> new HashMap<>())
                .computeIfAbsent(system, _ -> new ArrayList<>())
                .add(figure);
    }

    public void add(Limit limit, double figure) {
        limits.computeIfAbsent(limit, _ -> new ArrayList<>()).add(figure);
    }

    public String markdown() {
        List<String> header = new ArrayList<>(List.of("Work"));
        header.addAll(systems);
        yardsticks().forEach(system -> header.add("vs " + system));
        header.addAll(List.of("Target", "Reached"));
        String figures = table(header, rows(false).map(this::cells).toList());
        if (limits.isEmpty()) {
            return figures;
        }
        List<List<String>> bounds = limits.entrySet().stream()
                .map(limit -> List.of(limit.getKey().title(), format(samplesOf(limit.getValue()))))
                .toList();
        return figures + "\n" + table(List.of("The machine's limit", "Figure"), bounds);
    }

    /** The table of tail latencies and CPU costs, if the run has any. */
    public String details() {
        List<String> header = new ArrayList<>(List.of("Work"));
        header.addAll(systems);
        List<List<String>> body = rows(true).map(this::figures).toList();
        return body.isEmpty() ? "" : table(header, body);
    }

    /** How many times better than the best other system Cairn is, for each row that has one. */
    public List<Chart.Bar> bars() {
        return rows(false)
                .flatMap(row -> overTheBest(row).map(ratio -> new Chart.Bar(row.title(), ratio)).stream())
                .toList();
    }

    /** The peers, and any other setting of Cairn that a goal names. */
    private List<String> yardsticks() {
        List<String> named = rows(false)
                .flatMap(row -> row.goals().stream())
                .flatMap(goal -> goal instanceof ShareOfPeer(int _, String system) ? Stream.of(system) : Stream.empty())
                .toList();
        return systems.stream()
                .filter(system -> peers.contains(system) || named.contains(system))
                .toList();
    }

    private static boolean isCairn(String system) {
        return system.startsWith(CairnCluster.NAME);
    }

    private Stream<Row> rows(boolean details) {
        return rows.keySet().stream().filter(row -> row.isDetail() == details);
    }

    private List<String> figures(Row row) {
        List<String> cells = new ArrayList<>(List.of(row.title()));
        for (String system : systems) {
            cells.add(samples(row, system).map(Report::format).orElse(""));
        }
        return cells;
    }

    private List<String> cells(Row row) {
        List<String> cells = figures(row);
        for (String system : yardsticks()) {
            cells.add(advantageOver(row, system)
                    .map(ratio -> String.format(Locale.ROOT, "%.2fx", roundedDown(ratio) / 100.0))
                    .orElse(""));
        }
        cells.add(row.goals().stream().map(Report::describe).collect(joining(", and ")));
        cells.add(reached(row).map(share -> roundedDown(share) + "%").orElse(""));
        return cells;
    }

    /** The share of the hardest goal. There is none if the run lacks a figure that some goal needs. */
    private Optional<Double> reached(Row row) {
        Optional<Double> least = row.goals().isEmpty() ? Optional.empty() : Optional.of(Double.POSITIVE_INFINITY);
        for (Goal goal : row.goals()) {
            least = least.flatMap(soFar -> reached(row, goal).map(share -> Math.min(soFar, share)));
        }
        return least;
    }

    private Optional<Double> reached(Row row, Goal goal) {
        return switch (goal) {
            case TimesBest(int factor) -> overTheBest(row).map(ratio -> ratio / factor);
            case TimesPeer(int factor, String peer) -> advantageOver(row, peer).map(ratio -> ratio / factor);
            case TimesAppender(int factor, String peer) ->
                samples(Row.of(new Trial(Workload.APPEND, 1)), peer)
                        .flatMap(millis -> advantageOver(row, factor * 1000 / millis.median()));
            case ShareOfPeer(int percent, String peer) ->
                advantageOver(row, peer).map(ratio -> ratio * 100 / percent);
            case ShareOfLimit(int percent, Limit limit) ->
                Optional.ofNullable(limits.get(limit))
                        .flatMap(
                                figures -> advantageOver(row, samplesOf(figures).median() * percent / 100));
            case Figure(int value) -> advantageOver(row, value);
        };
    }

    private Optional<Double> overTheBest(Row row) {
        return peers.stream().flatMap(peer -> advantageOver(row, peer).stream()).min(Double::compare);
    }

    private Optional<Double> advantageOver(Row row, String peer) {
        return samples(row, peer).flatMap(theirs -> advantageOver(row, theirs.median()));
    }

    private Optional<Double> advantageOver(Row row, double figure) {
        return samples(row, subject).map(ours -> row.advantage(ours.median(), figure));
    }

    private Optional<Samples> samples(Row row, String system) {
        return Optional.ofNullable(rows.getOrDefault(row, Map.of()).get(system)).map(Report::samplesOf);
    }

    private static String describe(Goal goal) {
        return switch (goal) {
            case TimesBest(int factor) -> factor + "x the best";
            case TimesPeer(int factor, String peer) -> factor + "x " + peer;
            case TimesAppender(int factor, String peer) -> factor + "x the synced appends of " + peer;
            case ShareOfPeer(int percent, String peer) -> percent + "% of " + peer;
            case ShareOfLimit(int percent, Limit _) -> percent + "% of the limit";
            case Figure(int value) -> Samples.format(value);
        };
    }

    /** In hundredths. A near miss must not be rounded up to a hit; the small addend only undoes binary error. */
    private static long roundedDown(double ratio) {
        return (long) (ratio * 100 + 1e-9);
    }

    private static Samples samplesOf(List<Double> figures) {
        return Samples.of(figures.stream().mapToDouble(Double::doubleValue).toArray());
    }

    private static String format(Samples samples) {
        String median = Samples.format(samples.median());
        return samples.count() == 1 ? median : median + " ±" + Math.round(100 * samples.spread()) + "%";
    }

    /** Padded, so that it reads well in a terminal too. All columns but the first are aligned right. */
    public static String table(List<String> header, List<List<String>> body) {
        List<List<String>> lines = new ArrayList<>(body);
        lines.addFirst(header);
        List<StringBuilder> text =
                lines.stream().map(_ -> new StringBuilder("|")).toList();
        StringBuilder rule = new StringBuilder("|");
        for (int column = 0; column < header.size(); column++) {
            int width = 0;
            for (List<String> line : lines) {
                width = Math.max(width, line.get(column).length());
            }
            String cell = (column == 0 ? " %-" : " %") + width + "s |";
            for (int line = 0; line < lines.size(); line++) {
                text.get(line).append(cell.formatted(lines.get(line).get(column)));
            }
            rule.append("-".repeat(width + 1)).append(column == 0 ? "-|" : ":|");
        }
        return text.getFirst() + "\n" + rule + "\n"
                + text.stream().skip(1).map(line -> line + "\n").collect(joining());
    }
}
