package io.cairn.bench.scaling;

import io.cairn.bench.options.Options;
import io.cairn.bench.options.Selection;
import io.cairn.bench.rig.Processes;
import io.cairn.bench.rig.Workspace;
import io.cairn.bench.scaling.MetadataLoad.Mix;
import io.cairn.cli.local.NodeJvm;
import io.cairn.client.CairnPath;
import io.cairn.protocol.wire.BalanceStep;
import io.cairn.protocol.wire.ShardStatus;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;

/** Measures what further shards, and the balancer that makes them, do for throughput. Each experiment has a new cluster. */
public final class ShardExperiments {
    private static final List<String> NAMES = List.of(
            "subtrees",
            "one-directory",
            "shift",
            "crowded",
            "steady",
            "bursty",
            "oscillating",
            "many-files",
            "huge-directory");
    private static final List<Integer> ALL_SHARDS = List.of(1, 2, 3, 4);

    /** Of a span. */
    private static final int PARTS = 12;

    /** Drives the load through one of the parts of a span. */
    private interface Pattern {
        void play(int part, Duration length) throws IOException, InterruptedException;
    }

    private final Workspace workspace;
    private final ShardOptions options;
    private final Selection selection;
    private final List<String> nodeOptions = new ArrayList<>(NodeJvm.cacheFlags());
    private final Duration warmUp;
    private final Duration part;

    public ShardExperiments(Workspace workspace, Options general, ShardOptions options) {
        this.workspace = workspace;
        this.options = options;
        this.selection = general.selection(NAMES);
        this.warmUp = options.span.dividedBy(6);
        this.part = options.span.dividedBy(PARTS);
        nodeOptions.addAll(general.nodeJvm());
    }

    /** Prints each row as soon as it is known. */
    public void run() throws IOException, InterruptedException {
        System.out.println("| Work | Figure | Against | Result | Target |\n|---|---|---|---|---|");
        for (String name : NAMES.stream().filter(selection::has).toList()) {
            switch (name) {
                case "subtrees", "one-directory" -> {
                    for (int members : options.members()) {
                        scale(name, members);
                    }
                }
                case "shift", "crowded" -> recover(name);
                case "many-files" -> sized(name).manyFiles(options.mostFiles());
                case "huge-directory" -> sized(name).hugeDirectory(options.mostFiles() / 2);
                default -> compareWithOff(name);
            }
        }
    }

    private SizeExperiments sized(String name) throws IOException {
        return new SizeExperiments(workspace.newSite(name), nodeOptions, Collections.max(options.members()));
    }

    private void scale(String name, int members) throws IOException, InterruptedException {
        try (QuotaCluster cluster = start(name + members, members)) {
            boolean apart = name.equals("subtrees");
            Mix mix = apart ? Mix.CYCLE : Mix.CREATE;
            IntFunction<CairnPath> first = cluster.subtrees("/first");
            IntFunction<CairnPath> second = cluster.subtrees("/second");
            warmUp(cluster, mix, apart ? first : _ -> first.apply(0));
            double alone = measure(cluster);

            // A node that compiles within its quota looks busy for minutes, so all four practise first.
            cluster.liftQuotas();
            if (!apart) {
                cluster.split(first.apply(0));
            }
            warmUp(cluster, mix, apart ? cluster.pinned("/practice", ALL_SHARDS) : _ -> first.apply(0));

            cluster.load().aim(mix, apart ? second : _ -> second.apply(0));
            long seconds = balanceUntilCalm(cluster).toSeconds();
            double spread = measure(cluster);
            row(
                    "%s, shards of %s".formatted(name, members),
                    "%s, after %s s of moves".formatted(rate(spread), seconds),
                    rate(alone) + " with 1",
                    times(spread / alone),
                    members == 1 ? "3x" : "");
        }
    }

    /** Gives the time until the last move had ended. */
    private Duration balanceUntilCalm(QuotaCluster cluster) throws IOException, InterruptedException {
        List<Long> rates = new ArrayList<>();
        int steps = cluster.balance(true).size();
        int calm = 0;
        while (calm < PARTS / 2 && rates.size() < 4 * PARTS) {
            rates.add(Math.round(cluster.load().measure(part)));
            int before = steps;
            steps = cluster.balance(true).size();
            calm = steps > before || cluster.shards().stream().anyMatch(ShardStatus::getMoving) ? 0 : calm + 1;
        }
        tell(cluster.balance(false));
        System.err.println("Each " + part.toSeconds() + " s: " + rates);
        return part.multipliedBy(rates.size() - calm);
    }

    /** The load starts on a tree that is all in one shard, or another program takes a node's processor from under it. */
    private void recover(String name) throws IOException, InterruptedException {
        boolean crowded = name.equals("crowded");
        try (QuotaCluster cluster = start(name, crowded ? 3 : 1)) {
            MetadataLoad load = cluster.load();
            IntFunction<CairnPath> free = cluster.subtrees("/free");
            warmUp(cluster, Mix.CYCLE, cluster.pinned("/all", ALL_SHARDS));
            double best = measure(cluster);
            if (crowded) {
                load.aim(Mix.CYCLE, free);
                cluster.balance(true);
                load.measure(options.span);
                cluster.balance(false);
                cluster.crowd(cluster.shards().getFirst().getLeader());
                best = bestWhileCrowded(cluster);
            }
            load.aim(Mix.CYCLE, free);
            cluster.balance(true);
            List<Double> rates = new ArrayList<>();
            while (rates.size() < PARTS) {
                rates.add(load.measure(part));
            }
            tell(cluster.balance(false));
            System.err.println("Each " + part.toSeconds() + " s: "
                    + rates.stream().map(Math::round).toList());
            double reached = (rates.get(PARTS - 2) + rates.getLast()) / 2;
            row(
                    name,
                    rate(reached),
                    rate(best) + " pinned",
                    "%.0f%% after %s s".formatted(100 * reached / best, options.span.toSeconds()),
                    "80% in 60 s");
        }
    }

    private double bestWhileCrowded(QuotaCluster cluster) throws IOException, InterruptedException {
        List<ShardStatus> shards = cluster.shards();
        List<Integer> others = shards.stream()
                .filter(shard -> !shard.getLeader().equals(shards.getFirst().getLeader()))
                .map(ShardStatus::getId)
                .toList();
        double best = 0;
        for (List<Integer> layout : List.of(ALL_SHARDS, others)) {
            cluster.load().aim(Mix.CYCLE, cluster.pinned("/over" + layout.size(), layout));
            cluster.load().measure(part);
            best = Math.max(best, cluster.load().measure(part.multipliedBy(2)));
        }
        return best;
    }

    /** The time with balancing on includes all that the moves cost. */
    private void compareWithOff(String name) throws IOException, InterruptedException {
        try (QuotaCluster cluster = start(name, 3)) {
            MetadataLoad load = cluster.load();
            List<IntFunction<CairnPath>> trees = List.of(cluster.subtrees("/left"), cluster.subtrees("/right"));
            Pattern pattern = (number, length) -> {
                if (name.equals("bursty") && number % 2 == 1) {
                    load.pause();
                } else {
                    load.aim(Mix.CYCLE, trees.get(name.equals("oscillating") ? number / 3 % 2 : 0));
                }
                Thread.sleep(length);
            };
            load.aim(Mix.CYCLE, trees.getFirst());
            cluster.warmUp(warmUp);
            double off = play(pattern, load);
            cluster.balance(true);
            double first = play(pattern, load);
            int earlySteps = cluster.balance(true).size();
            double second = play(pattern, load);
            List<BalanceStep> steps = cluster.balance(false);
            tell(steps);
            row(
                    name,
                    "%s, then %s; %s steps, then %s"
                            .formatted(rate(first), rate(second), earlySteps, steps.size() - earlySteps),
                    rate(off) + " off",
                    times(first / off) + ", then " + times(second / off),
                    "0.95x");
        }
    }

    private double play(Pattern pattern, MetadataLoad load) throws IOException, InterruptedException {
        long before = load.calls();
        long began = System.nanoTime();
        for (int number = 0; number < PARTS; number++) {
            pattern.play(number, part);
        }
        return (load.calls() - before) * 1e9 / (System.nanoTime() - began);
    }

    /** Most of the warm-up deletes what it creates, or the quota would go on compacting what was written without one. */
    private void warmUp(QuotaCluster cluster, Mix mix, IntFunction<CairnPath> directories)
            throws IOException, InterruptedException {
        cluster.liftQuotas();
        cluster.load().aim(mix, directories);
        cluster.load().measure(part);
        cluster.load().aim(Mix.CYCLE, directories);
        cluster.warmUp(warmUp);
        cluster.load().aim(mix, directories);
    }

    private double measure(QuotaCluster cluster) throws IOException, InterruptedException {
        cluster.load().measure(part);
        Processes client = new Processes(List.of(ProcessHandle.current()));
        Duration before = client.cpuTime();
        Duration time = part.multipliedBy(4);
        double rate = cluster.load().measure(time);
        System.err.printf(
                Locale.ROOT,
                "%s; the client used %.2f cores; calls a second by shard: %s%n",
                rate(rate),
                client.cpuTime().minus(before).toNanos() / (double) time.toNanos(),
                cluster.shards().stream()
                        .map(shard -> Math.round(shard.getOperations()) + " on " + shard.getLeader())
                        .toList());
        return rate;
    }

    private QuotaCluster start(String name, int members) throws IOException, InterruptedException {
        System.err.printf(
                Locale.ROOT, "%s: %s nodes with %.2f cores each%n", name, QuotaCluster.NODES, options.quota());
        return new QuotaCluster(workspace.newSite(name), nodeOptions, options.quota(), members);
    }

    private static void tell(List<BalanceStep> steps) {
        steps.forEach(step -> System.err.printf(
                "  %tT %s, since %s: %s%n",
                step.getTimeMicros() / 1000, step.getAction(), step.getReason(), step.getEffect()));
    }

    static void row(String... cells) {
        System.out.println("| " + String.join(" | ", cells) + " |");
    }

    static String times(double ratio) {
        return String.format(Locale.ROOT, "%.2fx", ratio);
    }

    private static String rate(double calls) {
        return String.format(Locale.ROOT, "%,.0f calls/s", calls);
    }
}
