package io.cairn.bench.compare;

import io.cairn.bench.contender.CairnCluster;
import io.cairn.bench.contender.Contender;
import io.cairn.bench.contender.Hdfs;
import io.cairn.bench.options.Options;
import io.cairn.bench.options.Selection;
import io.cairn.bench.report.Goal;
import io.cairn.bench.report.Row;
import io.cairn.bench.rig.Site;
import io.cairn.cli.bench.Trial;
import io.cairn.cli.bench.Workload;
import io.cairn.cli.local.LocalCluster;
import io.cairn.client.DirectoryPolicy;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The coder beside Hadoop's, and reads of data that is coded 3+2 on five nodes, beside replicas and HDFS with that code. */
public final class ErasureTable implements Table {
    private static final String REPLICATED = "replicated";
    private static final int NODES = 5;
    private static final int DOWN = 2;
    private static final Trial READ = new Trial(Workload.READ, 1);
    private static final Row ENCODE = new Row("Encode 6+3 (MiB/s)", false, List.of(new Goal.TimesPeer(4, Hdfs.PLAIN)));
    private static final Row DECODE = new Row("Decode three of 6+3 (MiB/s)", false, ENCODE.goals());
    private static final Row HEALTHY = new Row("Read (MiB/s)", false, List.of(new Goal.ShareOfPeer(80, REPLICATED)));
    private static final Row DEGRADED =
            new Row("Read with two nodes down (MiB/s)", false, List.of(new Goal.TimesPeer(2, Hdfs.PLAIN)));

    private final Path repository;
    private final Options options;
    private final Selection selection;
    private final List<Entrant> coded = new ArrayList<>();

    public ErasureTable(Path repository, Options options) {
        this.repository = repository;
        this.options = options;
        this.selection = options.selection(List.of("coder", "read", "degraded-read"));
    }

    @Override
    public Map<String, Function<Site, Contender>> contenders() {
        Map<String, Function<Site, Contender>> contenders = new LinkedHashMap<>();
        LocalCluster.Options shape = LocalCluster.Options.DEFAULT.nodes(NODES);
        contenders.put(CairnCluster.NAME, site -> new CairnCluster(repository, site, options.nodeJvm(), shape));
        contenders.put(REPLICATED, site -> new CairnCluster(repository, site, options.nodeJvm(), shape));
        contenders.put(Hdfs.PLAIN, site -> Hdfs.coded(repository, site));
        return contenders;
    }

    @Override
    public List<Event> events() {
        return Stream.<Event>of(new Coding(), new Reading("read", HEALTHY))
                .filter(event -> selection.has(event.id()))
                .toList();
    }

    @Override
    public List<Trial> trials() {
        return List.of();
    }

    @Override
    public Duration warmUpBesidePeers() {
        return Duration.ofSeconds(10);
    }

    @Override
    public String sizes() {
        return "%d MiB streams".formatted(options.scale().bytes() >> 20);
    }

    /** The first read writes the file. */
    @Override
    public void begin(Tournament tournament, Entrant entrant) throws IOException, InterruptedException {
        entrant.measure(READ, options.time);
        if (entrant.name().equals(CairnCluster.NAME)) {
            ((CairnCluster) entrant.contender()).follow(DirectoryPolicy.NONE.withErasure(NODES - DOWN, DOWN));
        }
        if (!entrant.name().equals(REPLICATED)) {
            coded.add(entrant);
        }
    }

    @Override
    public void finish(Tournament tournament, Entrant cairn) throws IOException, InterruptedException {
        List<Event> degraded = List.of(new Reading("degraded-read", DEGRADED));
        if (selection.has("degraded-read")) {
            for (Entrant entrant : coded) {
                entrant.contender().victims().all().forEach(ProcessHandle::destroyForcibly);
                tournament.warmUp(entrant, degraded, options.warmUp().orElse(warmUpBesidePeers()));
            }
            tournament.play(coded, degraded, () -> {});
        }
    }

    private record Reading(String id, Row row) implements Event {
        @Override
        public Map<Row, Double> measure(Entrant entrant, Duration time) throws IOException, InterruptedException {
            return Map.of(row, entrant.measure(READ, time).value());
        }
    }

    private record Coding() implements Event {
        @Override
        public String id() {
            return "coder";
        }

        @Override
        public Map<Row, Double> measure(Entrant entrant, Duration time) throws IOException, InterruptedException {
            Map<Row, Double> figures = new LinkedHashMap<>();
            if (!entrant.name().equals(REPLICATED)) {
                List<String> program = entrant.contender() instanceof Hdfs hdfs
                        ? hdfs.program(CoderSpeed.class.getName())
                        : Site.program(CoderSpeed.class);
                entrant.site()
                        .run(id(), new ProcessBuilder(Site.java(program, List.of(entrant.name(), time.toString()))));
                List<Double> speeds = entrant.site()
                        .output(id())
                        .filter(line -> line.startsWith("speed "))
                        .map(line -> Double.valueOf(line.substring("speed ".length())))
                        .toList();
                figures.put(ENCODE, speeds.getFirst());
                figures.put(DECODE, speeds.getLast());
            }
            return figures;
        }

        /** The program warms itself up. */
        @Override
        public void rehearse(Entrant entrant, Duration time) {}
    }
}
