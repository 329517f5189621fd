package io.cairn.bench;

import io.cairn.cli.bench.Scale;
import io.cairn.cli.bench.Trial;
import io.cairn.cli.console.Errors;
import io.cairn.cli.console.Units;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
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
                .setCaseInsensitiveEnumValuesAllowed(true)
                .registerConverter(Duration.class, Units::parseDuration)
                .setExecutionExceptionHandler((failure, _, _) -> explain(failure))
                .execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (Collections.frequency(List.of(options.mounts, options.interop, options.frontEnd != null), true) > 1) {
            throw new IllegalArgumentException("give only one of --mounts, --front-end and --interop");
        }
        Path parent = Objects.requireNonNullElse(options.directory, repository.resolve("bench/target"));
        try (Workspace workspace = new Workspace(parent, options.port(), options.keep)) {
            if (options.interop) {
                new Interop(repository, options, workspace).run();
            } else {
                Site machine = workspace.newSite("machine");
                run(table(machine), workspace, machine);
            }
        }
        return ExitCode.OK;
    }

    private Table table(Site machine) {
        if (options.frontEnd != null) {
            return new FrontEndTable(repository, options, options.frontEnd);
        }
        return options.mounts ? new MountTable(repository, options, machine) : new ApiTable(repository, options);
    }

    private void run(Table table, Workspace workspace, Site machine) throws IOException, InterruptedException {
        List<String> systems = options.systems(List.copyOf(table.contenders().keySet()));
        Duration warmUp = options.warmUp(table, !systems.equals(List.of(CairnCluster.NAME)));
        Report report = new Report(systems);
        Tournament tournament = new Tournament(report, options.rounds(), options.time);

        List<Entrant> entrants = new ArrayList<>();
        for (String name : systems) {
            entrants.add(start(table, name, workspace));
            table.begin(tournament, entrants.getLast());
        }
        for (Entrant entrant : entrants) {
            tournament.warmUp(entrant, table.events(), warmUp);
        }
        tournament.play(entrants, table.events(), () -> measureLimits(machine, table.trials(), report));
        if (systems.contains(CairnCluster.NAME)) {
            table.finish(tournament, entrants.get(systems.indexOf(CairnCluster.NAME)));
        }
        System.out.println("\n" + report.markdown() + "\n" + conditions(table, workspace, warmUp));
        for (Entrant entrant : entrants) {
            entrant.stop();
        }
    }

    private Entrant start(Table table, String name, Workspace workspace) throws IOException, InterruptedException {
        System.err.println("Starting " + name);
        Scale scale = options.scale();
        Site site = workspace.newSite(name);
        Contender contender =
                Objects.requireNonNull(table.contenders().get(name)).apply(site);
        contender.install();
        return new Entrant(name, contender, site, scale, options.driverJvm());
    }

    private void measureLimits(Site machine, List<Trial> trials, Report report)
            throws IOException, InterruptedException {
        for (Limit limit : Limit.values()) {
            if (trials.stream().anyMatch(trial -> limit.bounds(trial.workload()))) {
                report.add(limit, limit.measure(machine, options.scale().bytes(), options.time));
                machine.sync();
            }
        }
    }

    private String conditions(Table table, Workspace workspace, Duration warmUp) throws IOException {
        return """
                Rounds: %d, of %d ms for each figure, after %d s of warm-up; %s.
                Machine: %d %s cores, %s, Java %s.
                Figures are medians ± half their range. Above 1.00x, Cairn is better.""".formatted(
                        options.rounds(),
                        options.time.toMillis(),
                        warmUp.toSeconds(),
                        table.sizes(),
                        Runtime.getRuntime().availableProcessors(),
                        System.getProperty("os.arch"),
                        workspace.fileSystem(),
                        System.getProperty("java.version"));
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
