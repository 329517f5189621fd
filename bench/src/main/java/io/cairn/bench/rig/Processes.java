package io.cairn.bench.rig;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Some processes, and what they use together. */
public record Processes(List<ProcessHandle> all) {
    private static final int SECONDS_TO_EXIT = 15;

    /** All that this process has started, and that those have. */
    public static Processes descendants() {
        return new Processes(ProcessHandle.current().descendants().toList());
    }

    public Processes with(Processes others) {
        return new Processes(
                Stream.concat(all.stream(), others.all.stream()).distinct().toList());
    }

    public Processes without(Processes others) {
        return new Processes(
                all.stream().filter(process -> !others.all.contains(process)).toList());
    }

    /** User and system time. It fails if a process has ended, since a cluster with a server less is another system. */
    public Duration cpuTime() {
        return all.stream()
                .map(process -> process.info()
                        .totalCpuDuration()
                        .orElseThrow(() -> new IllegalStateException("process " + process.pid() + " has ended")))
                .reduce(Duration.ZERO, Duration::plus);
    }

    public double residentMebibytes() throws IOException {
        return mebibytes("VmRSS:");
    }

    /** The sum of the most that each has had resident since {@link #forgetPeak}. */
    public double peakMebibytes() throws IOException {
        return mebibytes("VmHWM:");
    }

    public void forgetPeak() throws IOException {
        for (ProcessHandle process : all) {
            Files.writeString(Path.of("/proc/" + process.pid() + "/clear_refs"), "5");
        }
    }

    /** Asks first, so that a profiler can write its recording. */
    public void end() {
        all.forEach(ProcessHandle::destroy);
        exit().orTimeout(SECONDS_TO_EXIT, TimeUnit.SECONDS)
                .handle((_, _) -> true)
                .join();
        all.forEach(ProcessHandle::destroyForcibly);
        exit().join();
    }

    private double mebibytes(String field) throws IOException {
        long kibibytes = 0;
        for (ProcessHandle process : all) {
            for (String line : Files.readAllLines(Path.of("/proc/" + process.pid() + "/status"))) {
                if (line.startsWith(field)) {
                    kibibytes += Long.parseLong(line.replaceAll("\\D", ""));
                }
            }
        }
        return kibibytes / 1024.0;
    }

    private CompletableFuture<?> exit() {
        return CompletableFuture.allOf(all.stream().map(ProcessHandle::onExit).toArray(CompletableFuture<?>[]::new));
    }
}
