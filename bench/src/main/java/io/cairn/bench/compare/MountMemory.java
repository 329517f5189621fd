package io.cairn.bench.compare;

import io.cairn.bench.contender.CairnCluster;
import io.cairn.bench.driver.Driver;
import io.cairn.bench.driver.MountSubject;
import io.cairn.bench.report.Goal.Figure;
import io.cairn.bench.report.Row;
import io.cairn.bench.rig.MountPoint;
import io.cairn.bench.rig.Network;
import io.cairn.bench.rig.Processes;
import io.cairn.bench.rig.Site;
import io.cairn.cli.bench.Crew;
import io.cairn.cli.bench.Samples;
import io.cairn.cli.bench.Scale;
import io.cairn.cli.bench.Trial;
import io.cairn.cli.bench.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The most memory that the process of Cairn's mount holds during one large piece of work. */
record MountMemory(String id, String title, Work work) implements Event {
    private static final int MOST_MEBIBYTES = 1024;
    private static final int STREAM_FACTOR = 8;

    /** Work through the mount of a site. */
    interface Work {
        void run(Site site) throws IOException, InterruptedException;
    }

    /** The stream comes last, since its replicas push everything else out of the machine's memory. */
    static List<Event> events(Path repository, Scale scale) {
        Scale large = new Scale(scale.bytes() * STREAM_FACTOR, scale.files(), scale.pipelinedFiles(), Crew.NO_LIMIT);
        return List.of(
                new MountMemory(
                        "walk-memory",
                        "walking " + Samples.format(scale.pipelinedFiles()) + " files",
                        site -> walk(repository, site, scale)),
                new MountMemory(
                        "stream-memory",
                        "streaming " + Samples.format(large.bytes() / (double) (1 << 30)) + " GiB",
                        site -> runOnce(
                                Workload.READ,
                                large,
                                Site.java(List.of(), MountSubject.driverArguments(site, "large")))));
    }

    @Override
    public Map<Row, Double> measure(Entrant entrant, Duration time) throws IOException, InterruptedException {
        Processes daemon = MountPoint.daemonsAmong(new Network(entrant.site()).residents());
        if (daemon.all().isEmpty()) {
            throw new IOException("the mount's process has ended. Run with --keep to see its log.");
        }
        daemon.forgetPeak();
        work.run(entrant.site());
        Row row = Row.cost("Peak memory of the mount, " + title + " (MiB)", new Figure(MOST_MEBIBYTES));
        return Map.of(row, daemon.peakMebibytes());
    }

    /** The files are those that the pipelined workload makes through the Java API. */
    private static void walk(Path repository, Site site, Scale scale) throws IOException, InterruptedException {
        List<String> client = Site.java(List.of(), new CairnCluster(repository, site, List.of()).driverArguments());
        runOnce(Workload.PIPELINED_STAT, scale, new Network(site).inside(client).command());

        String directory = MountPoint.of(site).path() + Driver.DIRECTORY;
        site.run("find", new ProcessBuilder("find", directory, "-type", "f", "-printf", "%s\\n"));
        long found = site.output("find").filter("0"::equals).count();
        if (found != scale.pipelinedFiles()) {
            throw new IOException(
                    directory + " has " + found + " empty files, but " + scale.pipelinedFiles() + " were created");
        }
    }

    private static void runOnce(Workload workload, Scale scale, List<String> client) throws IOException {
        Driver driver = new Driver(client, scale, new Processes(List.of()));
        driver.measure(new Trial(workload, 1), Duration.ZERO);
        driver.finish();
    }
}
