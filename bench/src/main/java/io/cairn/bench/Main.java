package io.cairn.bench;

import io.cairn.bench.compare.ApiTable;
import io.cairn.bench.compare.Comparison;
import io.cairn.bench.compare.ErasureTable;
import io.cairn.bench.compare.Figures;
import io.cairn.bench.compare.FrontEndTable;
import io.cairn.bench.compare.Interop;
import io.cairn.bench.compare.MountTable;
import io.cairn.bench.compare.Table;
import io.cairn.bench.links.LinkExperiment;
import io.cairn.bench.links.LinkReport;
import io.cairn.bench.options.Options;
import io.cairn.bench.rig.Network;
import io.cairn.bench.rig.Site;
import io.cairn.bench.rig.Workspace;
import io.cairn.bench.scaling.BalanceExperiment;
import io.cairn.bench.scaling.ShardExperiments;
import io.cairn.bench.scaling.ShardOptions;
import io.cairn.cli.console.Errors;
import io.cairn.cli.console.Units;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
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

    @Mixin
    private final ShardOptions shards = new ShardOptions();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    private final List<String> arguments;

    private Main(List<String> arguments) {
        this.arguments = arguments;
    }

    static void main(String[] arguments) {
        System.exit(new CommandLine(new Main(List.of(arguments)))
                .setCaseInsensitiveEnumValuesAllowed(true)
                .registerConverter(Duration.class, Units::parseDuration)
                .setExecutionExceptionHandler((failure, _, _) -> explain(failure))
                .execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<Boolean> modes = List.of(
                options.all,
                options.mounts,
                options.erasure,
                options.links,
                shards.wanted,
                options.balance,
                options.interop,
                options.frontEnd != null);
        if (Collections.frequency(modes, true) > 1) {
            throw new IllegalArgumentException(
                    "give only one of --all, --mounts, --erasure, --links, --shards, --balance, --front-end and --interop");
        }
        if (!options.syncDelay.isZero() && !SlowSyncs.areOn()) {
            return SlowSyncs.rerun(options.syncDelay, arguments);
        }
        if (options.all) {
            writeFigures();
            return ExitCode.OK;
        }
        try (Workspace workspace = newWorkspace()) {
            if (options.interop) {
                new Interop(repository, options, workspace).run();
            } else if (shards.wanted) {
                new ShardExperiments(workspace, options, shards).run();
            } else if (options.balance) {
                System.out.println("\n" + new BalanceExperiment(workspace, options.balanceTime()).run(options.only()));
            } else if (options.links) {
                measureLinks(workspace);
            } else {
                compare(workspace, this::table);
            }
        }
        return ExitCode.OK;
    }

    private void writeFigures() throws IOException, InterruptedException {
        if (options.leavesSomeOut()) {
            throw new IllegalArgumentException("--all writes the whole page, so it takes neither --systems nor --only");
        }
        Network.requireRoot();
        Figures figures = new Figures();
        try (Workspace workspace = newWorkspace()) {
            figures.add("The Java API", compare(workspace, _ -> new ApiTable(repository, options)));
        }
        try (Workspace workspace = newWorkspace()) {
            figures.add("A mount", compare(workspace, machine -> new MountTable(repository, options, machine)));
        }
        figures.writeTo(repository.resolve("docs"), arguments);
    }

    private void measureLinks(Workspace workspace) throws IOException, InterruptedException {
        LinkReport report = new LinkExperiment(repository, workspace.newSite("links"), options.machines())
                .run(options.linkTime(), options.policy(), options.only());
        Path plot = Files.writeString(repository.resolve("bench/target/links.svg"), report.plot());
        System.out.println("\n" + report.markdown());
        System.err.println("The plot is " + plot);
    }

    private Comparison.Outcome compare(Workspace workspace, Function<Site, Table> table)
            throws IOException, InterruptedException {
        Site machine = workspace.newSite("machine");
        return new Comparison(table.apply(machine), options, workspace, machine).run();
    }

    private Workspace newWorkspace() throws IOException {
        Path parent = Objects.requireNonNullElse(options.directory, repository.resolve("bench/target"));
        return new Workspace(parent, options.port(), options.keep);
    }

    private Table table(Site machine) {
        if (options.frontEnd != null) {
            return new FrontEndTable(repository, options, options.frontEnd);
        }
        if (options.erasure) {
            return new ErasureTable(repository, options);
        }
        return options.mounts ? new MountTable(repository, options, machine) : new ApiTable(repository, options);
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
