package io.cairn.bench.compare;

import io.cairn.bench.contender.CairnCluster;
import io.cairn.bench.contender.CairnHadoop;
import io.cairn.bench.contender.CairnNio;
import io.cairn.bench.contender.Contender;
import io.cairn.bench.contender.HadoopTools;
import io.cairn.bench.contender.Hdfs;
import io.cairn.bench.options.FrontEnd;
import io.cairn.bench.options.Options;
import io.cairn.bench.options.Selection;
import io.cairn.bench.report.Goal;
import io.cairn.bench.report.Row;
import io.cairn.bench.rig.Site;
import io.cairn.cli.bench.Trial;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Cairn through one of its front ends, beside its own Java API and HDFS HA. */
public final class FrontEndTable implements Table {
    private static final String JAVA_API = "cairn-api";
    private static final List<Goal> GOALS = List.of(new Goal.ShareOfPeer(90, JAVA_API), new Goal.TimesPeer(1, Hdfs.HA));

    private final Path repository;
    private final Options options;
    private final FrontEnd frontEnd;
    private final Selection selection;
    private final List<Trial> trials;
    private final List<Event> events = new ArrayList<>();

    public FrontEndTable(Path repository, Options options, FrontEnd frontEnd) {
        this.repository = repository;
        this.options = options;
        this.frontEnd = frontEnd;
        List<Trial> shared = Trial.select(List.of()).stream()
                .filter(trial -> !ApiTable.isCairnOnly(trial))
                .toList();
        shared.forEach(trial -> events.add(new Calls(trial)));
        if (frontEnd == FrontEnd.HADOOP) {
            events.addAll(HadoopJobs.all(repository, options));
        }
        this.selection = options.selection(Hardships.idsBeside(events.stream().map(Event::id)));
        events.removeIf(event -> !selection.has(event.id()));
        trials = shared.stream().filter(trial -> selection.has(trial.id())).toList();
    }

    @Override
    public Map<String, Function<Site, Contender>> contenders() {
        Map<String, Function<Site, Contender>> contenders = new LinkedHashMap<>();
        contenders.put(CairnCluster.NAME, site -> switch (frontEnd) {
            case HADOOP -> new CairnHadoop(cairn(site), site, new HadoopTools(repository, options.java17()));
            case NIO -> new CairnNio(cairn(site));
        });
        contenders.put(JAVA_API, this::cairn);
        contenders.put(Hdfs.HA, site -> new Hdfs(repository, site, true));
        return contenders;
    }

    @Override
    public List<Event> events() {
        return events;
    }

    @Override
    public List<Trial> trials() {
        return trials;
    }

    @Override
    public Duration warmUpBesidePeers() {
        return ApiTable.WARM_UP;
    }

    @Override
    public Optional<Hardships> hardships() {
        return Optional.of(new Hardships(options, selection, Calls::new));
    }

    @Override
    public String sizes() {
        return ApiTable.sizesOf(options.scale());
    }

    private CairnCluster cairn(Site site) {
        return new CairnCluster(repository, site, options.nodeJvm());
    }

    private record Calls(Trial trial) implements Event {
        @Override
        public String id() {
            return trial.id();
        }

        @Override
        public Map<Row, Double> measure(Entrant entrant, Duration time) throws IOException, InterruptedException {
            Row row = Row.of(trial);
            return Map.of(
                    new Row(row.title(), row.lessIsBetter(), GOALS),
                    entrant.measure(trial, time).value());
        }
    }
}
