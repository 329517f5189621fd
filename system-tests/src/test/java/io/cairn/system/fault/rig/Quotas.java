package io.cairn.system.fault.rig;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Quotas of CPU time, in cgroups of either version, and programs that use them up. */
public final class Quotas implements Closeable {
    private static final Path MOUNT = Path.of("/sys/fs/cgroup");
    private static final int PERIOD_MICROS = 20_000;

    private final boolean unified = Files.exists(MOUNT.resolve("cgroup.controllers"));
    private final Path root = unified ? MOUNT : MOUNT.resolve("cpu");
    private final Map<String, Path> groups = new HashMap<>();
    private final List<Process> hogs = new ArrayList<>();

    /** Gives each of the rig's nodes so many cores of its own. */
    public static Quotas give(Rig rig, double cores) throws IOException {
        Quotas quotas = rig.own(new Quotas());
        assumeTrue(Files.isWritable(quotas.root.resolve("cgroup.procs")), "needs the cpu controller of cgroups");
        for (Machine machine : rig.machines()) {
            quotas.limit(machine, Math.round(cores * PERIOD_MICROS));
        }
        return quotas;
    }

    /** Starts a program that takes all it can of a node's quota. */
    public void crowd(Machine machine) throws IOException {
        hogs.add(new ProcessBuilder("setpriv", "--pdeathsig=KILL", "sh", "-c", "while :; do :; done").start());
        admit(groups.get(machine.name()), hogs.getLast().pid());
    }

    @Override
    public void close() throws IOException {
        hogs.forEach(hog -> hog.destroyForcibly().onExit().join());
        for (Path group : groups.values()) {
            for (String pid : Files.readAllLines(group.resolve("cgroup.procs"))) {
                admit(root, Long.parseLong(pid));
            }
            Files.delete(group);
        }
    }

    private void limit(Machine machine, long micros) throws IOException {
        Path group = Files.createDirectory(root.resolve("cairn-test-" + machine.pid()));
        groups.put(machine.name(), group);
        if (unified) {
            Files.writeString(group.resolve("cpu.max"), micros + " " + PERIOD_MICROS);
        } else {
            Files.writeString(group.resolve("cpu.cfs_period_us"), Integer.toString(PERIOD_MICROS));
            Files.writeString(group.resolve("cpu.cfs_quota_us"), Long.toString(micros));
        }
        admit(group, machine.pid());
    }

    private static void admit(Path group, long pid) throws IOException {
        Files.writeString(group.resolve("cgroup.procs"), Long.toString(pid));
    }
}
