package io.cairn.bench.rig;

import java.io.Closeable;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Gives processes quotas of processor time, with either version of Linux's control groups. It needs root. */
public final class Cgroups implements Closeable {
    static final Path MOUNT = Path.of("/sys/fs/cgroup");

    /** Short, since a process that has used its quota stands still for the rest of a period. */
    private static final long PERIOD_MICROS = 20_000;

    private static final long LEAST_MICROS = 1000;

    private final Set<Path> groups = new LinkedHashSet<>();
    private final Path root;
    private final boolean unified;

    private Cgroups(Path root, boolean unified) {
        this.root = root;
        this.unified = unified;
    }

    public static Cgroups open() throws IOException {
        Path controllers = MOUNT.resolve("cgroup.subtree_control");
        boolean unified = Files.exists(controllers)
                && List.of(Files.readString(controllers).strip().split(" ", -1)).contains("cpu");
        Path root = unified ? MOUNT : MOUNT.resolve("cpu");
        if (!Files.isWritable(root.resolve("cgroup.procs"))) {
            throw new IOException("processor quotas need root, and the cpu controller of cgroups under " + MOUNT);
        }
        return new Cgroups(root, unified);
    }

    /** Moves a process into the group of that name, whose processes then share so many cores. */
    public void limit(String name, long pid, double cores) throws IOException {
        Path group = root.resolve("cairn-bench-" + ProcessHandle.current().pid() + "-" + name);
        if (!groups.contains(group)) {
            groups.add(Files.createDirectory(group));
        }
        setQuota(group, Long.toString(Math.max(LEAST_MICROS, Math.round(cores * PERIOD_MICROS))));
        write(group.resolve("cgroup.procs"), Long.toString(pid));
    }

    /** Ends all quotas, until they are set again. */
    public void lift() throws IOException {
        for (Path group : groups) {
            setQuota(group, unified ? "max" : "-1");
        }
    }

    private void setQuota(Path group, String micros) throws IOException {
        if (unified) {
            write(group.resolve("cpu.max"), micros + " " + PERIOD_MICROS);
        } else {
            write(group.resolve("cpu.cfs_period_us"), Long.toString(PERIOD_MICROS));
            write(group.resolve("cpu.cfs_quota_us"), micros);
        }
    }

    /** Processes that still run are let out. */
    @Override
    public void close() throws IOException {
        lift();
        for (Path group : groups) {
            for (String pid : Files.readAllLines(group.resolve("cgroup.procs"))) {
                move(pid, root);
            }
            Files.delete(group);
        }
        groups.clear();
    }

    static void move(String pid, Path group) throws IOException {
        try {
            write(group.resolve("cgroup.procs"), pid);
        } catch (IOException e) {
            if (ProcessHandle.of(Long.parseLong(pid)).isPresent()) {
                throw e;
            }
        }
    }

    /** Not through a channel, which an interrupted thread could not clean up with. */
    static void write(Path file, String value) throws IOException {
        try (OutputStream out = new FileOutputStream(file.toFile())) {
            out.write(value.getBytes(StandardCharsets.US_ASCII));
        }
    }
}
