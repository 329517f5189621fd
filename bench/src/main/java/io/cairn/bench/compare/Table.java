package io.cairn.bench.compare;

import io.cairn.bench.contender.Contender;
import io.cairn.bench.report.Report;
import io.cairn.bench.rig.Site;
import io.cairn.cli.bench.Trial;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** One comparison: the systems that have some interface, and the chosen work through it. */
public interface Table {
    /** By name, in the order of the columns. */
    Map<String, Function<Site, Contender>> contenders();

    /** What all systems do in each round. */
    List<Event> events();

    /** The workloads among those, whose limits on this machine are worth measuring. */
    List<Trial> trials();

    Duration warmUpBesidePeers();

    /** How much data the work uses, in words. */
    String sizes();

    /** Measures a system that has just started. */
    default void begin(Tournament tournament, Entrant entrant) throws IOException, InterruptedException {}

    default Optional<Hardships> hardships() {
        return Optional.empty();
    }

    /** Measures what only Cairn does. It comes last, so that it neither warms Cairn up nor weighs on other rows. */
    default void finish(Tournament tournament, Entrant cairn) throws IOException, InterruptedException {}

    default String markdown(Report report) {
        return report.markdown();
    }
}
