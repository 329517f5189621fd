package io.cairn.bench.compare;

import io.cairn.bench.contender.Contender;
import io.cairn.bench.driver.Driver;
import io.cairn.bench.rig.Network;
import io.cairn.bench.rig.Processes;
import io.cairn.bench.rig.Site;
import io.cairn.cli.bench.Result;
import io.cairn.cli.bench.Scale;
import io.cairn.cli.bench.Trial;
import io.cairn.cli.bench.Workload;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** A contender that is running, with its driver. */
final class Entrant {
    private static final Duration GLANCE = Duration.ofMillis(200);
    private static final Duration IDLE_CPU_PER_GLANCE = Duration.ofMillis(30);
    private static final Duration LONGEST_WAIT_FOR_IDLE = Duration.ofSeconds(3);
    private static final Duration LONGEST_WAIT_FOR_SPACE = Duration.ofSeconds(15);

    private final String name;
    private final Contender contender;
    private final Site site;
    private final Processes servers;
    private final Driver driver;
    private final double coldStartSeconds;

    /** Starts the system. Nothing else may start a process meanwhile. */
    Entrant(String name, Contender contender, Site site, Scale scale, List<String> driverOptions)
            throws IOException, InterruptedException {
        this.name = name;
        this.contender = contender;
        this.site = site;
        Processes others = Processes.descendants();
        long start = System.nanoTime();
        contender.start();
        servers = Processes.descendants()
                .without(others)
                .with(new Network(site).residents())
                .without(contender.victims());
        List<String> command = new ArrayList<>(contender.driverPrefix());
        command.addAll(Site.java(driverOptions, contender.driverArguments()));
        driver = new Driver(command, scale, servers);
        coldStartSeconds = secondsSince(start);
    }

    String name() {
        return name;
    }

    Contender contender() {
        return contender;
    }

    Site site() {
        return site;
    }

    /** The servers, any mount, and the driver. */
    Processes processes() {
        return servers.with(new Processes(List.of(driver.process())));
    }

    double coldStartSeconds() {
        return coldStartSeconds;
    }

    double residentMebibytes() throws IOException {
        return servers.residentMebibytes();
    }

    double secondsToListRoot() throws IOException, InterruptedException {
        return site.time("ls", contender.listRoot());
    }

    /** Files are deleted in the background, seconds later. That must not fall into another measurement. */
    Result measure(Trial trial, Duration time) throws IOException, InterruptedException {
        boolean streams = Set.of(Workload.WRITE, Workload.LAZY_WRITE, Workload.MIXED_WRITE)
                .contains(trial.workload());
        Result result =
                streams && contender.freesSpaceSoon() ? measureAndFree(trial, time) : driver.measure(trial, time);
        if (streams || trial.workload() == Workload.DELETE) {
            contender.awaitPurge();
        }
        return result;
    }

    private Result measureAndFree(Trial trial, Duration time) throws IOException, InterruptedException {
        long before = bytesIn(site.directory().toFile());
        Result result = driver.measure(trial, time);
        contender.emptyTrash();
        long start = System.nanoTime();
        long halfOfOneCopy = result.work() << 19;
        while (bytesIn(site.directory().toFile()) > before + halfOfOneCopy
                && keepWaiting(start, LONGEST_WAIT_FOR_SPACE, "has not freed a deleted file's space")) {
            Thread.sleep(GLANCE);
        }
        return result;
    }

    /** Waits until the system's processes are idle and the kernel has written all they left it. */
    void settle() throws IOException, InterruptedException {
        Processes processes = processes();
        long start = System.nanoTime();
        Duration used;
        do {
            Duration before = processes.cpuTime();
            Thread.sleep(GLANCE);
            used = processes.cpuTime().minus(before);
        } while (used.compareTo(IDLE_CPU_PER_GLANCE) > 0 && keepWaiting(start, LONGEST_WAIT_FOR_IDLE, "is still busy"));
        site.sync();
    }

    void stop() throws IOException, InterruptedException {
        contender.stop();
    }

    private boolean keepWaiting(long start, Duration limit, String complaint) {
        if (secondsSince(start) < limit.toSeconds()) {
            return true;
        }
        System.err.println("warning: " + name + " " + complaint + " after " + limit.toSeconds() + " s");
        return false;
    }

    /** Unlike {@code Files.walk}, this passes over files that vanish. */
    private static long bytesIn(File file) {
        File[] children = file.listFiles();
        if (children == null) {
            return file.length();
        }
        long bytes = 0;
        for (File child : children) {
            bytes += bytesIn(child);
        }
        return bytes;
    }

    private static double secondsSince(long start) {
        return (System.nanoTime() - start) / 1e9;
    }
}
