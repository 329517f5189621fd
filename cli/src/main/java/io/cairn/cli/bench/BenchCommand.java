package io.cairn.cli.bench;

import com.google.gson.JsonObject;
import io.cairn.cli.command.Session;
import io.cairn.cli.command.Subcommand;
import io.cairn.cli.console.Console;
import io.cairn.cli.console.JsonList;
import io.cairn.cli.console.Table;
import io.cairn.cli.console.Units;
import io.cairn.cli.os.ThisProcess;
import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.DirectoryPolicy;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = {
            "Measure the cluster's speed, in about 30 seconds.",
            "It loads the cluster fully, in a directory of its own that it removes afterwards."
        },
        footer = "cairn bench --only write,read --size 4G")
public final class BenchCommand extends Subcommand {
    private static final int FILES = 2000;
    private static final int PIPELINED_FILES = 10_000;
    private static final long DEFAULT_BYTES = 512L << 20;
    private static final int STREAM_TIME_FACTOR = 5;

    @Option(
            names = "--only",
            split = ",",
            paramLabel = "WORKLOAD",
            completionCandidates = Trial.Names.class,
            description = "Which of ${COMPLETION-CANDIDATES} to run; stat:16 is stat with 16 threads only")
    private List<String> only = List.of();

    @Option(names = "--time", paramLabel = "DURATION", description = "How long to measure each (default: 1s)")
    private Duration time = Duration.ofSeconds(1);

    @Option(
            names = "--size",
            paramLabel = "SIZE",
            description = "The size of a streamed file (default: 512M, or what is written in five times --time)")
    private String size = "";

    @Option(names = "--json", description = "Print JSON")
    private boolean json;

    @Parameters(arity = "0..1", paramLabel = "DIRECTORY", description = "Where to work (default: /)")
    private CairnPath parent = CairnPath.ROOT;

    @Override
    protected void run(Session session) throws IOException {
        List<Trial> trials;
        Scale scale;
        try {
            trials = Trial.select(only);
            scale = size.isEmpty()
                    ? new Scale(DEFAULT_BYTES, FILES, PIPELINED_FILES, time.multipliedBy(STREAM_TIME_FACTOR))
                    : new Scale(Units.parseSize(size), FILES, PIPELINED_FILES, Crew.NO_LIMIT);
        } catch (IllegalArgumentException e) {
            throw wrongUsage(String.valueOf(e.getMessage()));
        }
        Map<Trial, Result> results = measureInScratch(session, trials, scale);
        if (json) {
            printJson(session.console(), results);
        } else {
            printTable(session.console(), results);
        }
    }

    private Map<Trial, Result> measureInScratch(Session session, List<Trial> trials, Scale scale) throws IOException {
        Cairn cairn = session.cairn();
        CairnPath scratch = parent.resolve(
                "cairn-bench-" + Long.toHexString(ThreadLocalRandom.current().nextLong()));
        CompletableFuture<Boolean> tidy = new CompletableFuture<>();
        try (Crew crew = new Crew(() -> Duration.ZERO)) {
            // This thread does the removing, since only it knows when the last call in flight has ended.
            session.ifInterruptedSay("Removing " + scratch + ".");
            session.ifInterrupted(() -> {
                crew.stop();
                tidy.completeOnTimeout(false, session.options().timeout().toMillis(), TimeUnit.MILLISECONDS)
                        .join();
            });
            cairn.createDirectory(scratch);
            try (Closeable _ = () -> remove(session, scratch)) {
                cairn.setPolicy(scratch, DirectoryPolicy.NONE.withTrash(Duration.ZERO));
                Workbench workbench =
                        new Workbench(new CairnSubject(cairn, session.options()), scratch.toString(), scale, crew);
                Map<Trial, Result> results = new LinkedHashMap<>();
                for (Trial trial : trials) {
                    showProgress(session, "[" + (results.size() + 1) + "/" + trials.size() + "] " + trial.title());
                    results.put(trial, workbench.measure(trial, time));
                }
                return results;
            }
        } finally {
            tidy.complete(true);
        }
    }

    private static void remove(Session session, CairnPath scratch) throws IOException {
        showProgress(session, "Removing " + scratch);
        try {
            session.cairn().deleteTree(scratch);
            session.cairn().trash().purge(scratch);
        } catch (IOException e) {
            session.console().note("Files are left behind. Remove them with 'cairn rm -r " + scratch + "'.");
            throw e;
        } finally {
            showProgress(session, "");
        }
    }

    private static void showProgress(Session session, String line) {
        if (ThisProcess.isTerminal(2)) {
            session.console().showProgress(line);
        }
    }

    private static void printTable(Console console, Map<Trial, Result> results) {
        try (Table table = new Table(console, "lrrl", 2)) {
            table.row("Work", "Threads", "Result", "Unit");
            results.forEach((trial, result) -> table.row(
                    trial.workload().title(),
                    trial.threads(),
                    Samples.format(result.value()),
                    trial.workload().unit()));
        }
    }

    private static void printJson(Console console, Map<Trial, Result> results) {
        try (JsonList list = new JsonList(console)) {
            results.forEach((trial, result) -> {
                JsonObject row = new JsonObject();
                row.addProperty("workload", trial.workload().id());
                row.addProperty("threads", trial.threads());
                row.addProperty("value", result.value());
                row.addProperty("unit", trial.workload().unit());
                list.add(row);
            });
        }
    }
}
