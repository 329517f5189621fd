package io.cairn.bench;

import io.cairn.bench.rig.Site;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Makes syncs as slow as a real disk's, for every system alike. */
final class SlowSyncs {
    private static final String ON = "cairn.slowSyncs";
    private static final String CALLS = "fsync,fdatasync";

    /** strace stops a new thread at every call, until it has made one that is traced. Each makes this one first. */
    private static final String FIRST_CALL = "set_robust_list";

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
                "--trace=" + CALLS + "," + FIRST_CALL,
                "--inject=" + CALLS + ":delay_exit=" + TimeUnit.MICROSECONDS.convert(delay)));
        command.addAll(Site.java(
                List.of("-D" + ON + "=true", "-Dcairn.repository=" + System.getProperty("cairn.repository")),
                Site.program(Main.class, arguments.toArray(String[]::new))));
        return new ProcessBuilder(command).inheritIO().start().waitFor();
    }
}
