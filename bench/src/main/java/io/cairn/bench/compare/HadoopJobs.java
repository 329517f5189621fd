package io.cairn.bench.compare;

import io.cairn.bench.contender.HadoopContender;
import io.cairn.bench.contender.HadoopTools;
import io.cairn.bench.contender.Hdfs;
import io.cairn.bench.options.Options;
import io.cairn.bench.report.Goal;
import io.cairn.bench.report.Row;
import io.cairn.bench.rig.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** Whole programs as events. Each run is a new JVM, and only a system that Hadoop can use takes part. */
final class HadoopJobs {
    private static final Goal AHEAD = new Goal.TimesPeer(1, Hdfs.HA);
    private static final Row SPARK = Row.cost("Spark: write Parquet and query it (s)", AHEAD);
    private static final int DFSIO_FILES = 4;
    private static final int BYTES_PER_SALE = 256;

    private final HadoopTools tools;
    private final long bytes;

    private interface Job {
        Map<Row, Double> run(Site site, Path configuration) throws IOException, InterruptedException;
    }

    private HadoopJobs(HadoopTools tools, long bytes) {
        this.tools = tools;
        this.bytes = bytes;
    }

    static List<Event> all(Path repository, Options options) {
        HadoopJobs jobs = new HadoopJobs(
                new HadoopTools(repository, options.java17()), options.scale().bytes());
        return List.of(new JobEvent("dfsio", jobs::dfsio), new JobEvent("spark", jobs::spark));
    }

    private Map<Row, Double> dfsio(Site site, Path configuration) throws IOException, InterruptedException {
        Map<Row, Double> figures = new LinkedHashMap<>();
        for (String phase : List.of("write", "read")) {
            Path results = site.write("dfsio.txt", "");
            String[] arguments = {
                "-" + phase, "-nrFiles", "" + DFSIO_FILES, "-size", bytes / DFSIO_FILES + "B", "-resFile", "dfsio.txt"
            };
            site.run("dfsio", tools.tool(site, configuration, "org.apache.hadoop.fs.TestDFSIO", arguments));
            figures.put(
                    new Row("TestDFSIO " + phase + " (MiB/s)", false, List.of(AHEAD)),
                    numberAfter("Throughput mb/sec:", Files.readString(results).lines()));
        }
        return figures;
    }

    private Map<Row, Double> spark(Site site, Path configuration) throws IOException, InterruptedException {
        site.run("spark", tools.sparkSales(site, configuration, "/sales-" + UUID.randomUUID(), bytes / BYTES_PER_SALE));
        return Map.of(SPARK, numberAfter("Seconds:", site.output("spark")));
    }

    private static double numberAfter(String label, Stream<String> lines) throws IOException {
        String line = lines.map(String::strip)
                .filter(text -> text.startsWith(label))
                .findFirst()
                .orElseThrow(() -> new IOException("the job printed no '" + label + "'. Run with --keep for its log."));
        return Double.parseDouble(line.substring(label.length()));
    }

    private record JobEvent(String id, Job job) implements Event {
        @Override
        public Map<Row, Double> measure(Entrant entrant, Duration time) throws IOException, InterruptedException {
            return entrant.contender() instanceof HadoopContender hadoop
                    ? job.run(entrant.site(), hadoop.configuration())
                    : Map.of();
        }

        /** A new JVM keeps nothing, and the other events warm the servers up. */
        @Override
        public void rehearse(Entrant entrant, Duration time) {}
    }
}
