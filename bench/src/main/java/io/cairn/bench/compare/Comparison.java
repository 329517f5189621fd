package io.cairn.bench.compare;

import io.cairn.bench.contender.CairnCluster;
import io.cairn.bench.contender.Contender;
import io.cairn.bench.options.Options;
import io.cairn.bench.report.Chart;
import io.cairn.bench.report.Limit;
import io.cairn.bench.report.Report;
import io.cairn.bench.rig.Site;
import io.cairn.bench.rig.Workspace;
import io.cairn.cli.bench.Scale;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** One run of a {@link Table}, from starting its systems to its figures. */
public record Comparison(Table table, Options options, Workspace workspace, Site machine) {
    private static final Duration WARM_UP_PER_EVENT = Duration.ofSeconds(3);

    public record Outcome(String markdown, List<Chart.Bar> bars) {}

    /** Prints the figures too. */
    public Outcome run() throws IOException, InterruptedException {
        List<String> systems = options.systems(List.copyOf(table.contenders().keySet()));
        Duration warmUp = options.warmUp()
                .orElse(
                        systems.equals(List.of(CairnCluster.NAME))
                                ? WARM_UP_PER_EVENT.multipliedBy(table.events().size())
                                : table.warmUpBesidePeers());
        Report report = new Report(systems);
        Tournament tournament = new Tournament(report, options.rounds(), options.time);

        Hardships hardships = table.hardships().orElse(null);
        List<Entrant> entrants = new ArrayList<>();
        for (String name : systems) {
            entrants.add(start(name));
            table.begin(tournament, entrants.getLast());
            if (hardships != null) {
                hardships.measureCold(tournament, entrants.getLast());
            }
        }
        for (Entrant entrant : entrants) {
            tournament.warmUp(entrant, table.events(), warmUp);
        }
        tournament.play(entrants, table.events(), () -> measureLimits(report));
        if (hardships != null) {
            for (Entrant entrant : entrants) {
                hardships.measureUncached(tournament, entrant);
            }
        }
        if (systems.contains(CairnCluster.NAME)) {
            table.finish(tournament, entrants.get(systems.indexOf(CairnCluster.NAME)));
        }
        String text = String.join("\n", table.markdown(report), conditions(warmUp), report.details());
        System.out.println("\n" + text);
        for (Entrant entrant : entrants) {
            entrant.stop();
        }
        return new Outcome(text, report.bars());
    }

    private Entrant start(String name) throws IOException, InterruptedException {
        System.err.println("Starting " + name);
        Scale scale = options.scale();
        Site site = workspace.newSite(name);
        Contender contender =
                Objects.requireNonNull(table.contenders().get(name)).apply(site);
        contender.install();
        return new Entrant(name, contender, site, scale, options.driverJvm());
    }

    private void measureLimits(Report report) throws IOException, InterruptedException {
        for (Limit limit : Limit.values()) {
            if (table.trials().stream().anyMatch(trial -> limit.bounds(trial.workload()))) {
                report.add(limit, limit.measure(machine, options.scale().bytes(), options.time));
                machine.sync();
            }
        }
    }

    private String conditions(Duration warmUp) throws IOException {
        return """
                Rounds: %d, of %d ms for each figure, after %d s of warm-up; %s.
                Machine: %d %s cores, %s%s, Java %s.
                Figures are medians ± half their range. Above 1.00x, Cairn is better.
                """.formatted(
                options.rounds(),
                options.time.toMillis(),
                warmUp.toSeconds(),
                table.sizes(),
                Runtime.getRuntime().availableProcessors(),
                System.getProperty("os.arch"),
                workspace.fileSystem(),
                options.syncDelay.isZero() ? "" : " with " + options.syncDelay.toMillis() + " ms added to each sync",
                System.getProperty("java.version"));
    }
}
