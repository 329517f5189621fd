package io.cairn.bench;

import io.cairn.bench.rig.Site;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Makes syncs as slow as a real disk's, for every system alike. strace stops a process at those calls and at no others. */
final class SlowSyncs {
    private static final String ON = "cairn.slowSyncs";
    private static final String CALLS = "fsync,fdatasync";

    private SlowSyncs() {}

    static boolean areOn() {
        return Boolean.getBoolean(ON);
    }

    /** Runs the benchmark again with the same arguments, and gives its exit status. */
    static int rerun(Duration delay, List<String> arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(
                "strace",
                "--follow-forks",
                "--seccomp-bpf",
                "--output=/dev/null",
                "--trace=" + CALLS,
                "--inject=" + CALLS + ":delay_exit=" + TimeUnit.MICROSECONDS.convert(delay)));
        command.addAll(Site.java(
                List.of("-D" + ON + "=true", "-Dcairn.repository=" + System.getProperty("cairn.repository")),
                Site.program(Main.class, arguments.toArray(String[]::new))));
        return new ProcessBuilder(command).inheritIO().start().waitFor();
    }
}
