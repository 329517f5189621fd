package io.cairn.bench.compare;

import io.cairn.bench.contender.CairnCluster;
import io.cairn.bench.contender.CairnMount;
import io.cairn.bench.contender.Contender;
import io.cairn.bench.contender.GlusterFs;
import io.cairn.bench.contender.MooseFs;
import io.cairn.bench.options.Options;
import io.cairn.bench.options.Selection;
import io.cairn.bench.report.Goal.TimesBest;
import io.cairn.bench.report.Report;
import io.cairn.bench.report.Row;
import io.cairn.bench.rig.Site;
import io.cairn.cli.bench.Result;
import io.cairn.cli.bench.Trial;
import io.cairn.cli.bench.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Cairn's mount beside those of MooseFS and GlusterFS. */
public final class MountTable implements Table {
    private static final List<Trial> TRIALS = Trial.select(
            List.of("write", "read", "random-read", "append:1", "small-write", "mixed-write", "mixed-read"));

    private final Path repository;
    private final Options options;
    private final List<Event> shared = new ArrayList<>();
    private final List<Event> memory;
    private final Selection selection;

    public MountTable(Path repository, Options options, Site machine) {
        this.repository = repository;
        this.options = options;
        TRIALS.forEach(trial -> shared.add(new Calls(trial)));
        shared.addAll(TreeWork.events(machine, options.treeFiles()));
        this.memory = MountMemory.events(repository, options.scale());
        this.selection = options.selection(Hardships.idsBeside(
                Stream.concat(shared.stream(), memory.stream()).map(Event::id)));
    }

    @Override
    public Map<String, Function<Site, Contender>> contenders() {
        Map<String, Function<Site, Contender>> contenders = new LinkedHashMap<>();
        contenders.put(CairnCluster.NAME, site -> new CairnMount(repository, site, options, CairnCluster.NAME));
        contenders.put(
                CairnMount.WRITE_BEHIND, site -> new CairnMount(repository, site, options, CairnMount.WRITE_BEHIND));
        if (options.asksFor(CairnMount.WITHOUT_TRASH)) {
            contenders.put(
                    CairnMount.WITHOUT_TRASH,
                    site -> new CairnMount(repository, site, options, CairnMount.WITHOUT_TRASH));
        }
        contenders.put(MooseFs.NAME, MooseFs::new);
        contenders.put(GlusterFs.NAME, GlusterFs::new);
        return contenders;
    }

    @Override
    public List<Event> events() {
        return chosen(shared);
    }

    @Override
    public List<Trial> trials() {
        return TRIALS.stream().filter(trial -> selection.has(trial.id())).toList();
    }

    /** Only Cairn has code to compile. */
    @Override
    public Duration warmUpBesidePeers() {
        return Duration.ofSeconds(90);
    }

    @Override
    public Optional<Hardships> hardships() {
        return Optional.of(new Hardships(options, selection, Calls::new));
    }

    @Override
    public String sizes() {
        return "%d MiB streams, a tree of %d files".formatted(options.scale().bytes() >> 20, options.treeFiles());
    }

    @Override
    public void finish(Tournament tournament, Entrant cairn) throws IOException, InterruptedException {
        for (Event event : chosen(memory)) {
            System.err.println("Measuring " + event.id());
            tournament.measure(cairn, event);
        }
    }

    @Override
    public String markdown(Report report) {
        return report.markdown()
                + report.about(CairnMount.WRITE_BEHIND, TreeWork.GOALS_WITH_WRITE_BEHIND)
                        .map(behind -> "\nWith `--write-behind`:\n\n" + behind.markdown())
                        .orElse("");
    }

    private List<Event> chosen(List<Event> events) {
        return events.stream().filter(event -> selection.has(event.id())).toList();
    }

    private record Calls(Trial trial) implements Event {
        @Override
        public String id() {
            return trial.id();
        }

        /** A streamed file is read just once, since the kernel would serve a second pass. */
        @Override
        public Map<Row, Double> measure(Entrant entrant, Duration time) throws IOException, InterruptedException {
            Result result = entrant.measure(trial, trial.workload() == Workload.READ ? Duration.ZERO : time);
            Map<Row, Double> figures = new LinkedHashMap<>();
            figures.put(Row.of(trial).withGoal(new TimesBest(2)), result.value());
            figures.putAll(Row.detailsOf(trial, result));
            return figures;
        }
    }
}
