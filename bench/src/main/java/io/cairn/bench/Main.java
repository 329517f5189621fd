package io.cairn.bench;

import io.cairn.cli.bench.Scale;
import io.cairn.cli.bench.Trial;
import io.cairn.cli.bench.Workload;
import io.cairn.cli.console.Errors;
import io.cairn.cli.console.Units;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Function;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The program behind {@code bench/run}. */
@Command(
        name = "bench/run",
        description = "Runs the same workloads on Cairn and its peers, and prints a Markdown table.",
        footer = "%nExample: bench/run --systems cairn --only small-write:16 --rounds 1",
        sortOptions = false,
        abbreviateSynopsis = true)
final class Main implements Callable<Integer> {
    private final Path repository = Path.of(System.getProperty("cairn.repository"));

    @Mixin
    private final Options options = new Options();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    static void main(String[] arguments) {
        System.exit(new CommandLine(new Main())
                .registerConverter(Duration.class, Units::parseDuration)
                .setExecutionExceptionHandler((failure, _, _) -> explain(failure))
                .execute(arguments));
    }

    private Map<String, Function<Site, Contender>> contenders() {
        Map<String, Function<Site, Contender>> contenders = new LinkedHashMap<>();
        contenders.put(CairnCluster.NAME, site -> new CairnCluster(repository, site, options.nodeJvm()));
        contenders.put(Hdfs.PLAIN, site -> new Hdfs(repository, site, false));
        contenders.put(Hdfs.HA, site -> new Hdfs(repository, site, true));
        return contenders;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<String> systems = options.systems(List.copyOf(contenders().keySet()));
        List<Trial> trials = options.trials();
        Scale scale = options.scale();
        Report report = new Report(systems);
        Tournament tournament = new Tournament(report, options.rounds(), options.time);
        Path parent = Objects.requireNonNullElse(options.directory, repository.resolve("bench/target"));
        try (Workspace workspace = new Workspace(parent, options.port(), options.keep)) {
            Site machine = workspace.newSite("machine");
            List<Entrant> entrants = start(systems, workspace, tournament);
            List<Trial> shared =
                    trials.stream().filter(trial -> !isCairnOnly(trial)).toList();
            boolean besidePeers = !systems.equals(List.of(CairnCluster.NAME));
            for (Entrant entrant : entrants) {
                tournament.warmUp(entrant, shared, options.warmUp(besidePeers, shared.size()));
            }
            tournament.play(entrants, shared, () -> measureLimits(machine, shared, scale, report));
            // Last, so that its million files neither warm Cairn up more than its peers nor weigh on the other rows.
            if (systems.contains(CairnCluster.NAME)) {
                Entrant cairn = entrants.get(systems.indexOf(CairnCluster.NAME));
                tournament.playAlone(
                        cairn, trials.stream().filter(Main::isCairnOnly).toList());
            }
            System.out.println("\n" + report.markdown() + "\n" + conditions(workspace, besidePeers, shared.size()));
        }
        return ExitCode.OK;
    }

    private List<Entrant> start(List<String> systems, Workspace workspace, Tournament tournament)
            throws IOException, InterruptedException {
        List<Entrant> entrants = new ArrayList<>();
        for (String name : systems) {
            System.err.println("Starting " + name);
            Site site = workspace.newSite(name);
            Contender contender = Objects.requireNonNull(contenders().get(name)).apply(site);
            contender.install();
            Entrant entrant = new Entrant(name, contender, site, options.scale(), options.driverJvm());
            if (options.measuresStartUp()) {
                tournament.measureStartUp(entrant);
            }
            entrants.add(entrant);
        }
        return entrants;
    }

    private void measureLimits(Site machine, List<Trial> trials, Scale scale, Report report)
            throws IOException, InterruptedException {
        for (Limit limit : Limit.values()) {
            if (trials.stream().anyMatch(trial -> limit.bounds(trial.workload()))) {
                report.add(limit, limit.measure(machine, scale.bytes(), options.time));
                machine.sync();
            }
        }
    }

    private String conditions(Workspace workspace, boolean besidePeers, int trials) throws IOException {
        return """
                Rounds: %d, of %d ms for each figure, after %d s of warm-up; %d MiB streams, %d files.
                Machine: %d %s cores, %s, Java %s.
                Figures are medians ± half their range. Above 1.00x, Cairn is better.""".formatted(
                        options.rounds(),
                        options.time.toMillis(),
                        options.warmUp(besidePeers, trials).toSeconds(),
                        options.scale().bytes() >> 20,
                        options.scale().files(),
                        Runtime.getRuntime().availableProcessors(),
                        System.getProperty("os.arch"),
                        workspace.fileSystem(),
                        System.getProperty("java.version"));
    }

    private static boolean isCairnOnly(Trial trial) {
        return trial.workload() == Workload.PIPELINED_STAT;
    }

    private static int explain(Exception failure) {
        String cause = switch (failure) {
            case IOException e -> Errors.describe(e);
            case IllegalArgumentException _, IllegalStateException _ -> String.valueOf(failure.getMessage());
            default -> failure.toString();
        };
        System.err.println("bench: " + cause);
        return failure instanceof IllegalArgumentException ? ExitCode.USAGE : ExitCode.SOFTWARE;
    }
}
