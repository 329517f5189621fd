package io.cairn.bench.scaling;

import java.time.Duration;
import java.util.List;
import picocli.CommandLine.Option;

/** The options of {@code bench/run --shards}. */
public final class ShardOptions {
    @Option(
            names = "--shards",
            description =
                    "Measure how metadata scales over four nodes with equal CPU quotas. This needs root. Its workloads are"
                            + " subtrees, one-directory, shift, crowded, steady, bursty, oscillating, many-files and huge-directory.")
    public boolean wanted;

    @Option(
            names = "--quota",
            paramLabel = "CORES",
            description = "Each node's quota for --shards (default: 15%% of the machine, and at most 1).")
    private double quota = Math.min(1, Runtime.getRuntime().availableProcessors() * 0.15);

    @Option(
            names = "--members",
            split = ",",
            paramLabel = "1|3",
            description =
                    "The members of each shard, for subtrees and one-directory. The larger is the number of nodes for many-files and huge-directory (default: 1,3).")
    private List<Integer> members = List.of(1, 3);

    @Option(
            names = "--span",
            paramLabel = "DURATION",
            description =
                    "The time that the balancer gets with --shards; a round of warming up takes a sixth of it (default: 60s).")
    Duration span = Duration.ofSeconds(60);

    @Option(
            names = "--most-files",
            paramLabel = "N",
            description = "Files for many-files; huge-directory has half as many (default: 10000000).")
    private int mostFiles = 10_000_000;

    double quota() {
        if (!(quota >= 0.05)) {
            throw new IllegalArgumentException("--quota must be at least 0.05 cores");
        }
        return quota;
    }

    List<Integer> members() {
        if (!List.of(1, 3).containsAll(members)) {
            throw new IllegalArgumentException("--members must be 1, 3 or 1,3");
        }
        return members;
    }

    int mostFiles() {
        if (mostFiles < 100) {
            throw new IllegalArgumentException("--most-files must be at least 100");
        }
        return mostFiles;
    }
}
