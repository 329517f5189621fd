package io.cairn.bench.report;

import io.cairn.bench.contender.Hdfs;
import io.cairn.bench.report.Goal.Figure;
import io.cairn.bench.report.Goal.ShareOfLimit;
import io.cairn.bench.report.Goal.TimesAppender;
import io.cairn.bench.report.Goal.TimesBest;
import io.cairn.bench.report.Goal.TimesPeer;
import io.cairn.cli.bench.Result;
import io.cairn.cli.bench.Trial;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A line of the report, and the goals that Cairn must all reach in it.
 *
 * @param isDetail it explains another row, and stands in a table of its own
 */
public record Row(String title, boolean lessIsBetter, List<Goal> goals, boolean isDetail) {
    public static final Row WRITE_CPU = cost("Write and sync (CPU s per GiB)", new TimesBest(2));
    public static final Row COLD_START = cost("Cold start to first write (s)", new TimesPeer(3, Hdfs.PLAIN));
    public static final Row LIST_ROOT = cost("`ls /` from a shell (s)", new TimesPeer(3, Hdfs.PLAIN));
    public static final Row IDLE_MEMORY = cost("Memory of the idle servers (MiB)", new TimesPeer(2, Hdfs.HA));

    public Row(String title, boolean lessIsBetter, List<Goal> goals) {
        this(title, lessIsBetter, goals, false);
    }

    /** The tail of a trial's latency, and its cost. */
    public static Map<Row, Double> detailsOf(Trial trial, Result result) {
        String unit = trial.workload().unit();
        String work = unit.startsWith("MiB") ? "MiB" : unit.startsWith("entries") ? "entry" : "step";
        Map<Row, Double> details = new LinkedHashMap<>();
        details.put(detail(trial, "p99 of a step, ms"), result.tailMillis());
        details.put(detail(trial, "CPU µs per " + work), result.cpuSeconds() * 1e6 / result.work());
        return details;
    }

    private static Row detail(Trial trial, String measure) {
        return new Row(trial.title() + " (" + measure + ")", true, List.of(), true);
    }

    public static Row of(Trial trial) {
        List<Goal> goals = switch (trial.workload()) {
            case WRITE -> List.of(new TimesPeer(2, Hdfs.PLAIN), new ShareOfLimit(90, Limit.THREE_COPIES));
            case READ, RANDOM_READ, APPEND, STAT, LIST, SMALL_READ, MIXED_WRITE, MIXED_READ ->
                List.of(new TimesBest(2));
            case CREATE -> List.of(trial.threads() == 1 ? new TimesPeer(2, Hdfs.HA) : new TimesBest(2));
            case RENAME, DELETE -> List.of(new TimesPeer(2, Hdfs.HA));
            case SMALL_WRITE -> List.of(new TimesBest(4));
            case RECORD_APPEND -> List.of(new TimesAppender(10, Hdfs.PLAIN));
            case FOLLOW -> List.of(new Figure(50));
            case LAZY_WRITE -> List.of();
            case PIPELINED_STAT -> List.of(new Figure(250_000));
        };
        return new Row(
                trial.title() + " (" + trial.workload().unit() + ")",
                trial.workload().unit().startsWith("ms"),
                goals);
    }

    /** How many times better one figure is than another. */
    double advantage(double figure, double other) {
        return lessIsBetter ? other / figure : figure / other;
    }

    /** The same work under a condition, for which the machine's limits were not measured. */
    public Row under(String condition) {
        List<Goal> others =
                goals.stream().filter(goal -> !(goal instanceof ShareOfLimit)).toList();
        return new Row(condition + ": " + title, lessIsBetter, others, isDetail);
    }

    public Row withGoal(Goal goal) {
        return new Row(title, lessIsBetter, List.of(goal));
    }

    public static Row cost(String title, Goal goal) {
        return new Row(title, true, List.of(goal));
    }
}
