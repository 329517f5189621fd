package io.cairn.bench.scaling;

import io.cairn.bench.contender.CairnCluster;
import io.cairn.bench.rig.Processes;
import io.cairn.bench.rig.Site;
import io.cairn.cli.local.LocalCluster;
import io.cairn.cli.local.LocalNode;
import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.CreateOptions;
import io.cairn.client.Listing;
import io.cairn.client.cluster.Futures;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;

/** Measures what a great many names cost a cluster in which each node has them all, with no quota. */
final class SizeExperiments {
    private static final int FILES_PER_DIRECTORY = 1000;
    private static final int FILE_BYTES = 100;
    private static final int RESTARTS = 3;

    private final LocalCluster nodes;
    private final LocalCluster.Options shape;

    SizeExperiments(Site site, List<String> nodeOptions, int size) {
        this.nodes = new LocalCluster(CairnCluster.home(site), nodeOptions);
        this.shape = LocalCluster.Options.DEFAULT.nodes(size).port(site.port(0));
    }

    /** Compares a tenth of the files with all of them. */
    void manyFiles(int most) throws IOException {
        IntFunction<CairnPath> names = number -> CairnPath.of("/" + number / FILES_PER_DIRECTORY + "/" + number);
        nodes.up(shape);
        write(0, most / 10, names, FILE_BYTES);
        double fewMemory = servers().residentMebibytes();
        double fewRestart = restartSeconds();
        write(most / 10, most, names, FILE_BYTES);
        compare("Memory of the nodes after writing", "MiB", most, servers().residentMebibytes(), most / 10, fewMemory);
        compare("Restart after a crash", "s", most, restartSeconds(), most / 10, fewRestart);
        nodes.down();
    }

    /** Compares a fifth of the entries with all of them. */
    void hugeDirectory(int most) throws IOException {
        CairnPath directory = CairnPath.of("/huge");
        IntFunction<CairnPath> names = number -> directory.resolve("f" + number);
        nodes.up(shape);
        write(0, most / 5, names, 0);
        Footprint few = list(directory, most / 5);
        write(most / 5, most, names, 0);
        Footprint many = list(directory, most);
        compare("Peak memory of the nodes while listing", "MiB", most, many.nodes(), most / 5, few.nodes());
        compare("Live heap of the client near the listing's end", "MiB", most, many.client(), most / 5, few.client());
        nodes.down();
    }

    private record Footprint(double nodes, double client) {}

    private Footprint list(CairnPath directory, int expected) throws IOException {
        Processes servers = servers();
        servers.forgetPeak();
        try (Cairn cairn = Cairn.connect(nodes.clientOptions())) {
            Listing listing = cairn.list(directory);
            double heap = 0;
            int count = 0;
            while (listing.next() != null) {
                if (++count == expected - 1) {
                    System.gc();
                    heap = (Runtime.getRuntime().totalMemory()
                                    - Runtime.getRuntime().freeMemory())
                            / (double) (1 << 20);
                }
            }
            if (count != expected) {
                throw new IOException("the listing has %s entries, not %s".formatted(count, expected));
            }
            return new Footprint(servers.peakMebibytes(), heap);
        }
    }

    private void write(int from, int to, IntFunction<CairnPath> names, int bytes) throws IOException {
        byte[] content = new byte[bytes];
        CompletableFuture<Void> done = new CompletableFuture<>();
        AtomicInteger left = new AtomicInteger(to - from);
        try (Cairn cairn = Cairn.connect(nodes.clientOptions())) {
            for (int number = from; number < to && !done.isDone(); number++) {
                CairnPath file = names.apply(number);
                if (number % FILES_PER_DIRECTORY == 0) {
                    cairn.createDirectories(file.parent().orElseThrow());
                }
                if (number % 500_000 == 0) {
                    System.err.printf(Locale.ROOT, "%tT %,d of %,d files%n", System.currentTimeMillis(), number, to);
                }
                Futures.when(
                        cairn.async().writeFile(file, content, CreateOptions.DEFAULT),
                        _ -> {
                            if (left.decrementAndGet() == 0) {
                                done.complete(null);
                            }
                        },
                        done::completeExceptionally);
            }
            Futures.await(done);
        }
    }

    /** The mean time until the cluster is healthy again. */
    private double restartSeconds() throws IOException {
        long nanos = 0;
        for (int round = 0; round < RESTARTS; round++) {
            for (LocalNode node : nodes.nodes()) {
                node.kill();
            }
            long began = System.nanoTime();
            nodes.up(shape);
            nanos += System.nanoTime() - began;
        }
        return nanos / 1e9 / RESTARTS;
    }

    private Processes servers() throws IOException {
        return new Processes(nodes.nodes().stream()
                .map(node -> ProcessHandle.of(node.pid().orElseThrow()).orElseThrow())
                .toList());
    }

    private static void compare(String work, String unit, int many, double withMany, int few, double withFew) {
        ShardExperiments.row(
                work,
                String.format(Locale.ROOT, "%,.1f %s with %,d files", withMany, unit, many),
                String.format(Locale.ROOT, "%,.1f %s with %,d", withFew, unit, few),
                ShardExperiments.times(withMany / withFew),
                "1.5x at most");
    }
}
