package io.cairn.bench.options;

import io.cairn.cli.bench.Scale;
import io.cairn.cli.bench.Trial;
import io.cairn.cli.console.Units;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code bench/run}. */
public final class Options {

    @Option(
            names = "--all",
            description =
                    "Compare Java APIs, CephFS's library too, and then mounts, and write docs/figures.md and its chart. This needs root.")
    public boolean all;

    @Option(
            names = "--links",
            description = "Repeat the Google File System paper's experiment on links of 100 Mbit/s. This needs root.")
    public boolean links;

    @Option(
            names = "--balance",
            description =
                    "Measure balancing on nodes with CPU quotas. Its workloads are hot-file and on-off. This needs root.")
    public boolean balance;

    @Option(names = "--mounts", description = "Compare mounts instead of Java APIs. This needs root.")
    public boolean mounts;

    @Option(
            names = "--front-end",
            paramLabel = "hadoop|nio",
            description =
                    "Compare Cairn through this front end with cairn-api and hdfs-ha. hadoop adds the workloads dfsio and spark.")
    public @Nullable FrontEnd frontEnd;

    @Option(
            names = "--erasure",
            description =
                    "Compare erasure coding with replicas and HDFS. Its workloads are coder, read and degraded-read.")
    public boolean erasure;

    @Option(
            names = "--interop",
            description = "Time nothing, but check that these work with Cairn: project, distcp and spark.")
    public boolean interop;

    @Option(
            names = "--java17",
            paramLabel = "DIR",
            description = "The JDK 17 for Spark and Hadoop's programs (default: one in /usr/lib/jvm).")
    private @Nullable Path java17;

    @Option(
            names = "--systems",
            split = ",",
            paramLabel = "NAME",
            description =
                    "Which of cairn, cairn-tls, hdfs and hdfs-ha to run, or cephfs, as root; with --mounts, of cairn, cairn-write-behind, moosefs and glusterfs (default: all). With --mounts, cairn-no-trash adds a Cairn that has its trash off.")
    private List<String> systems = List.of();

    @Option(
            names = "--only",
            split = ",",
            paramLabel = "WORKLOAD",
            completionCandidates = Trial.Names.class,
            description =
                    "Which of ${COMPLETION-CANDIDATES}, start-up, cold and uncached to measure (default: all but uncached, which needs root). stat:16 means stat with 16 threads only. With --mounts: write, read, random-read, append, small-write, mixed-write, mixed-read, cold, uncached, untar, ls, grep, rm, walk-memory and stream-memory. With --links: write, read and append.")
    private List<String> only = List.of();

    @Option(names = "--rounds", paramLabel = "N", description = "Measurements of each figure (default: 3).")
    private int rounds = 3;

    @Option(
            names = "--time",
            paramLabel = "DURATION",
            description =
                    "Length of one measurement (default: 1s); with --links, a tenth of it; with --balance, a sixtieth.")
    public Duration time = Duration.ofSeconds(1);

    @Option(
            names = "--warm-up",
            paramLabel = "DURATION",
            description =
                    "Untimed work for each system (default: 70s, or 90s with --mounts; without peers, 3s for each row).")
    private @Nullable Duration warmUp;

    @Option(
            names = "--size",
            paramLabel = "SIZE",
            description = "Size of a streamed file; stream-memory takes 8 times that (default: 1G).")
    private String size = "1G";

    @Option(
            names = "--files",
            paramLabel = "N",
            description =
                    "Files for stat and list; small-read has a tenth as many, and pipelined-stat and walk-memory 100 times as many (default: 10000).")
    private int files = 10_000;

    @Option(
            names = "--tree",
            paramLabel = "N",
            description = "Files for untar, ls, grep and rm (default: 11748, or 4000 with --all).")
    private @Nullable Integer treeFiles;

    @Option(
            names = "--sync-delay",
            paramLabel = "DURATION",
            description = "Add this to each sync of every system, such as 2ms. This needs strace.")
    public Duration syncDelay = Duration.ZERO;

    @Option(
            names = "--machines",
            paramLabel = "N",
            description = "Nodes, and as many clients, for --links (default: 16).")
    private int machines = 16;

    @Option(
            names = "--policy",
            paramLabel = "OPTIONS",
            description = "Options of 'cairn policy' for the files of --links.")
    private String policy = "";

    @Option(names = "--dir", paramLabel = "DIR", description = "Where to keep the data (default: bench/target).")
    @Nullable
    public Path directory;

    @Option(names = "--port", paramLabel = "P", description = "The first of 600 loopback ports (default: 22000).")
    private int port = 22_000;

    @Option(names = "--keep", description = "Leave the data and the logs behind.")
    public boolean keep;

    @Option(names = "--node-jvm", paramLabel = "OPTIONS", description = "More JVM options for Cairn's nodes.")
    private String nodeJvm = "";

    @Option(names = "--driver-jvm", paramLabel = "OPTIONS", description = "More JVM options for the clients.")
    private String driverJvm = "";

    @Option(names = "--mount-options", paramLabel = "OPTIONS", description = "Options for 'cairn mount'.")
    private String mountOptions = "";

    @Option(
            names = "--mount-jcmd",
            paramLabel = "COMMAND",
            description = "A jcmd command for the JVM of Cairn's mount, such as JFR.start.")
    private String mountJcmd = "";

    public List<String> systems(List<String> known) {
        List<String> chosen = plain(systems);
        for (String system : chosen) {
            if (!known.contains(system)) {
                throw new IllegalArgumentException(
                        "there is no system '" + system + "'. Choose from " + String.join(", ", known) + ".");
            }
        }
        return known.stream()
                .filter(system -> chosen.isEmpty() || chosen.contains(system))
                .toList();
    }

    public boolean leavesSomeOut() {
        return !systems.isEmpty() || !only.isEmpty();
    }

    public boolean asksFor(String system) {
        return plain(systems).contains(system);
    }

    public Selection selection(List<String> known) {
        return new Selection(plain(only), known);
    }

    public Optional<Duration> warmUp() {
        return Optional.ofNullable(warmUp);
    }

    public Path java17() {
        Stream<Path> places = java17 != null
                ? Stream.of(java17)
                : Stream.ofNullable(new File("/usr/lib/jvm").listFiles((_, name) -> name.matches(".*\\b17\\b.*")))
                        .flatMap(Stream::of)
                        .map(File::toPath);
        return places.filter(home -> Files.isExecutable(home.resolve("bin/javac")))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("no JDK 17 was found. Name one with --java17."))
                .toAbsolutePath();
    }

    public int treeFiles() {
        if (treeFiles == null) {
            return all ? 4000 : 11_748;
        }
        if (treeFiles < 1) {
            throw new IllegalArgumentException("--tree must be at least 1");
        }
        return treeFiles;
    }

    public int machines() {
        if (machines < 3 || machines > 100) {
            throw new IllegalArgumentException("--machines must be from 3 to 100");
        }
        return machines;
    }

    /** The balancer waits for an imbalance to last, and then for its step to show. */
    public Duration balanceTime() {
        return time.multipliedBy(60);
    }

    public List<String> only() {
        return plain(only);
    }

    /** Slow links take seconds to fill their buffers and to drain them. */
    public Duration linkTime() {
        return time.multipliedBy(10);
    }

    public List<String> policy() {
        return words(policy);
    }

    public int rounds() {
        if (rounds < 1) {
            throw new IllegalArgumentException("--rounds must be at least 1");
        }
        return rounds;
    }

    public int port() {
        if (port < 1024 || port > 64_000) {
            throw new IllegalArgumentException("--port must be from 1024 to 64000");
        }
        return port;
    }

    public Scale scale() {
        return new Scale(
                Units.parseSize(size), files, Math.clamp(100L * files, 0, Integer.MAX_VALUE), Duration.ofMinutes(2));
    }

    public List<String> nodeJvm() {
        return words(nodeJvm);
    }

    public List<String> driverJvm() {
        return words(driverJvm);
    }

    public List<String> mountOptions() {
        return words(mountOptions);
    }

    public String mountJcmd() {
        return mountJcmd;
    }

    private static List<String> plain(List<String> names) {
        return names.stream().map(name -> name.strip().toLowerCase(Locale.ROOT)).toList();
    }

    private static List<String> words(String text) {
        return Arrays.stream(text.split("\\s+")).filter(word -> !word.isEmpty()).toList();
    }
}
