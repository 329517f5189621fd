package io.cairn.bench.compare;

import io.cairn.bench.contender.CairnCluster;
import io.cairn.bench.contender.CephFs;
import io.cairn.bench.contender.Contender;
import io.cairn.bench.contender.Hdfs;
import io.cairn.bench.options.Options;
import io.cairn.bench.options.Selection;
import io.cairn.bench.report.Row;
import io.cairn.bench.rig.Site;
import io.cairn.cli.bench.Result;
import io.cairn.cli.bench.Scale;
import io.cairn.cli.bench.Trial;
import io.cairn.cli.bench.Workload;
import io.cairn.cli.local.LocalCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Cairn's Java API, with TLS and without, beside HDFS's and CephFS's. */
public final class ApiTable implements Table {
    static final Duration WARM_UP = Duration.ofSeconds(70);

    private static final String ENCRYPTED = "cairn-tls";
    private static final String START_UP = "start-up";
    private static final Set<Workload> CAIRN_ONLY =
            Set.of(Workload.RECORD_APPEND, Workload.FOLLOW, Workload.LAZY_WRITE, Workload.PIPELINED_STAT);
    private static final int MEBIBYTES_PER_GIBIBYTE = 1024;

    private final Path repository;
    private final Options options;
    private final Selection selection;

    public ApiTable(Path repository, Options options) {
        this.repository = repository;
        this.options = options;
        this.selection = options.selection(Hardships.idsBeside(
                Stream.concat(Trial.select(List.of()).stream().map(Trial::id), Stream.of(START_UP))));
    }

    @Override
    public Map<String, Function<Site, Contender>> contenders() {
        Map<String, Function<Site, Contender>> contenders = new LinkedHashMap<>();
        contenders.put(CairnCluster.NAME, site -> new CairnCluster(repository, site, options.nodeJvm()));
        contenders.put(
                ENCRYPTED,
                site -> new CairnCluster(repository, site, options.nodeJvm(), LocalCluster.Options.DEFAULT.tls(true)));
        contenders.put(Hdfs.PLAIN, site -> new Hdfs(repository, site, false));
        contenders.put(Hdfs.HA, site -> new Hdfs(repository, site, true));
        if (options.all || options.asksFor(CephFs.NAME)) {
            contenders.put(CephFs.NAME, CephFs::new);
        }
        return contenders;
    }

    @Override
    public List<Event> events() {
        return trials().stream().<Event>map(Calls::new).toList();
    }

    @Override
    public List<Trial> trials() {
        return chosen().filter(trial -> !isCairnOnly(trial)).toList();
    }

    @Override
    public Duration warmUpBesidePeers() {
        return WARM_UP;
    }

    @Override
    public Optional<Hardships> hardships() {
        return Optional.of(new Hardships(options, selection, Calls::new));
    }

    @Override
    public String sizes() {
        return sizesOf(options.scale());
    }

    static String sizesOf(Scale scale) {
        return "%d MiB streams, %d files".formatted(scale.bytes() >> 20, scale.files());
    }

    @Override
    public void begin(Tournament tournament, Entrant entrant) throws IOException, InterruptedException {
        if (selection.has(START_UP)) {
            tournament.measureStartUp(entrant);
        }
    }

    @Override
    public void finish(Tournament tournament, Entrant cairn) throws IOException, InterruptedException {
        tournament.playAlone(
                cairn,
                chosen().filter(ApiTable::isCairnOnly).<Event>map(Calls::new).toList());
    }

    private Stream<Trial> chosen() {
        return Trial.select(List.of()).stream().filter(trial -> selection.has(trial.id()));
    }

    static boolean isCairnOnly(Trial trial) {
        return CAIRN_ONLY.contains(trial.workload());
    }

    private record Calls(Trial trial) implements Event {
        @Override
        public String id() {
            return trial.id();
        }

        @Override
        public Map<Row, Double> measure(Entrant entrant, Duration time) throws IOException, InterruptedException {
            Result result = entrant.measure(trial, time);
            Map<Row, Double> figures = new LinkedHashMap<>();
            figures.put(Row.of(trial), result.value());
            if (trial.workload() == Workload.WRITE) {
                figures.put(Row.WRITE_CPU, result.cpuSeconds() * MEBIBYTES_PER_GIBIBYTE / result.work());
            }
            figures.putAll(Row.detailsOf(trial, result));
            return figures;
        }
    }
}
