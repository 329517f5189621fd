package io.cairn.bench.scaling;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import io.cairn.bench.rig.Site;
import io.cairn.bench.rig.Workspace;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.wire.BalanceStep;
import io.cairn.protocol.wire.ShardStatus;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** What balancing gains on a hot file, and what it gains or costs on other workloads. See docs/balancing.md. */
public final class BalanceExperiment {
    private static final Duration SLICE = Duration.ofSeconds(1);

    /** The seconds of a burst and of the lull after it, and those for which an oscillating load stays on one side. */
    private static final int BURST = 5;

    private static final int LULL = 10;
    private static final int SWING = 15;

    private enum Workload {
        STEADY("Steady"),
        BURSTY("Bursts of reads of one file"),
        OSCILLATING("Another program swings between two nodes"),
        CROWDED("Another program takes the shard leader's node");

        private final String title;

        Workload(String title) {
            this.title = title;
        }
    }

    private record Figure(double rate, double lateRate, int steps, int lateSteps) {}

    private final Workspace workspace;
    private final double cores;
    private final Duration time;

    /** Each workload and each warm-up runs for the time, and each figure of the hot file for a sixth. */
    public BalanceExperiment(Workspace workspace, Duration time) {
        this.workspace = workspace;
        this.time = time;
        // The clients need the rest of the machine.
        this.cores = Math.min(1, 0.42 * Runtime.getRuntime().availableProcessors() / BalanceRig.NODES);
    }

    public String run(List<String> only) throws IOException {
        if (!List.of("hot-file", "on-off").containsAll(only)) {
            throw new IllegalArgumentException("with --balance, --only takes hot-file or on-off");
        }
        StringBuilder report = new StringBuilder();
        if (only.isEmpty() || only.contains("hot-file")) {
            report.append(hotFile()).append('\n');
        }
        if (only.isEmpty() || only.contains("on-off")) {
            report.append(compare(workloads(false), workloads(true))).append('\n');
        }
        return report
                + "%d nodes with %.2f cores each, on a machine of %d; %d threads in two clients."
                        .formatted(
                                BalanceRig.NODES,
                                cores,
                                Runtime.getRuntime().availableProcessors(),
                                BalanceRig.THREADS);
    }

    private String hotFile() throws IOException {
        Site site = workspace.newSite("hot-file");
        try (BalanceRig rig = new BalanceRig(site, cores)) {
            prepare(rig, site);
            BalanceRig.Call read = (thread, random) -> rig.read(thread, 0, random);
            double before = measure(rig, read);
            rig.admin().balancing().turn(true);
            rig.run(BalanceRig.THREADS, time, read);
            double after = measure(rig, read);
            rig.steps().forEach(BalanceExperiment::tell);
            return """
                    | A file that all read | Replicas | Reads a second | Against off |
                    |---|--:|--:|--:|
                    | Balancing off | %d | %,.0f | |
                    | On, after %d s | %d | %,.0f | %.2fx |
                    """.formatted(Defaults.REPLICAS, before, time.toSeconds(), rig.replicasOf(0), after, after / before);
        }
    }

    private double measure(BalanceRig rig, BalanceRig.Call call) throws IOException {
        rig.run(BalanceRig.THREADS, SLICE.multipliedBy(3), call);
        return rig.run(BalanceRig.THREADS, time.dividedBy(6), call);
    }

    /** A cluster of its own for on and for off, so that both have the same past. */
    private Map<Workload, Figure> workloads(boolean on) throws IOException {
        Site site = workspace.newSite(on ? "on" : "off");
        try (BalanceRig rig = new BalanceRig(site, cores)) {
            prepare(rig, site);
            rig.admin().balancing().turn(on);
            Map<Workload, Figure> figures = new EnumMap<>(Workload.class);
            for (Workload workload : Workload.values()) {
                System.err.println(workload.title + ", with balancing " + (on ? "on" : "off"));
                figures.put(workload, play(rig, workload));
            }
            rig.steps().forEach(BalanceExperiment::tell);
            return figures;
        }
    }

    private Figure play(BalanceRig rig, Workload workload) throws IOException {
        ShardStatus shard = rig.admin().status().getShards(0);
        List<String> sides = shard.getMembersList().stream()
                .sorted(comparing(member -> !member.equals(shard.getLeader())))
                .toList();
        int seconds = (int) Math.max(3, time.toSeconds());
        int late = seconds * 2 / 3;
        int stepsBefore = rig.steps().size();
        int stepsEarly = stepsBefore;
        double[] rates = new double[seconds];
        for (int second = 0; second < seconds; second++) {
            if (workload == Workload.OSCILLATING ? second % SWING == 0 : workload == Workload.CROWDED && second == 0) {
                rig.crowd(sides.get(second / SWING % 2));
            }
            stepsEarly = second == late ? rig.steps().size() : stepsEarly;
            boolean bursts = workload == Workload.BURSTY && second % (BURST + LULL) < BURST;
            rates[second] = rig.run(BalanceRig.THREADS, SLICE, mixed(rig, bursts ? 1 : BalanceRig.FILES));
        }
        rig.relent();
        int steps = rig.steps().size();
        return new Figure(
                Arrays.stream(rates).average().orElseThrow(),
                Arrays.stream(rates, late, seconds).average().orElseThrow(),
                steps - stepsBefore,
                steps - stepsEarly);
    }

    /** One call in five is a stat, and the others read from the first so many files. */
    private static BalanceRig.Call mixed(BalanceRig rig, int files) {
        return (thread, random) -> {
            if (random.nextInt(5) == 0) {
                rig.stat(thread, random.nextInt(BalanceRig.FILES));
            } else {
                rig.read(thread, random.nextInt(files), random);
            }
        };
    }

    /** A JVM that had to compile within its quota would take minutes. */
    private void prepare(BalanceRig rig, Site site) throws IOException {
        System.err.println("Starting and warming up " + BalanceRig.NODES + " nodes");
        rig.start(site);
        rig.run(BalanceRig.THREADS, time, mixed(rig, BalanceRig.FILES));
        rig.limit();
    }

    private static String compare(Map<Workload, Figure> off, Map<Workload, Figure> on) {
        StringBuilder table = new StringBuilder("""
                | Calls a second | Off | On | On against off | In the last third | Steps | In the last third |
                |---|--:|--:|--:|--:|--:|--:|
                """);
        off.forEach((workload, without) -> {
            Figure with = requireNonNull(on.get(workload));
            table.append("| %s | %,.0f | %,.0f | %.2fx | %.2fx | %d | %d |%n"
                    .formatted(
                            workload.title,
                            without.rate(),
                            with.rate(),
                            with.rate() / without.rate(),
                            with.lateRate() / without.lateRate(),
                            with.steps(),
                            with.lateSteps()));
        });
        return table.toString();
    }

    private static void tell(BalanceStep step) {
        System.err.printf(
                "Step %d: %s, since %s. %s%n", step.getNumber(), step.getAction(), step.getReason(), step.getEffect());
    }
}
