package io.cairn.bench.rig;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Bounds the page cache that some processes fill together, with either version of Linux's control groups. The group's
 * limit rises with the processes' own memory, so that none is killed for it.
 */
public final class CacheLimit implements Closeable {
    private static final long PERIOD_MILLIS = 20;

    /** The caller's own group, where the new one goes, and the version's words for a limit and for own memory. */
    private record Hierarchy(Path home, Path parent, String limitFile, String ownMemory) {
        static Hierarchy find() throws IOException {
            Path unified = Cgroups.MOUNT;
            for (String line : Files.readAllLines(Path.of("/proc/self/cgroup"))) {
                String[] fields = line.split(":", 3);
                if (fields[1].equals("memory")) {
                    Path home = Path.of(Cgroups.MOUNT + "/memory" + fields[2]);
                    return new Hierarchy(home, home, "memory.limit_in_bytes", "rss ");
                }
                unified = Path.of(Cgroups.MOUNT + fields[2]);
            }
            // In version 2, a group that has processes cannot have groups with limits.
            return new Hierarchy(unified, Cgroups.MOUNT, "memory.max", "anon ");
        }
    }

    private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
    private final Hierarchy hierarchy;
    private final Path group;
    private final long cacheBytes;
    private long limit;

    private CacheLimit(Hierarchy hierarchy, long cacheBytes) throws IOException {
        this.hierarchy = hierarchy;
        this.cacheBytes = cacheBytes;
        this.group = Files.createDirectory(hierarchy
                .parent()
                .resolve("cairn-bench-" + ProcessHandle.current().pid() + "-cache"));
    }

    /** Work that runs under the limit. */
    public interface Work {
        void run() throws IOException, InterruptedException;
    }

    public static void requireAvailable() throws IOException {
        if (!Files.isWritable(Hierarchy.find().parent().resolve("cgroup.procs"))) {
            throw new IOException("a limit on the page cache needs root, and the memory controller of cgroups");
        }
    }

    /** Pages that are cached already do not count, so the caller drops them first. */
    public static void run(Processes processes, long cacheBytes, Work work) throws IOException, InterruptedException {
        try (CacheLimit limit = new CacheLimit(Hierarchy.find(), cacheBytes)) {
            limit.follow();
            Future<?> following =
                    limit.clock.scheduleWithFixedDelay(limit::follow, 0, PERIOD_MILLIS, TimeUnit.MILLISECONDS);
            for (ProcessHandle process : processes.all()) {
                Cgroups.write(limit.group.resolve("cgroup.procs"), Long.toString(process.pid()));
            }
            work.run();
            if (following.isDone()) {
                throw new IOException("the limit on the page cache was not kept", following.exceptionNow());
            }
        }
    }

    @Override
    public void close() throws IOException {
        clock.close();
        for (String pid : Files.readAllLines(group.resolve("cgroup.procs"))) {
            Cgroups.move(pid, hierarchy.home());
        }
        Files.delete(group);
    }

    private void follow() {
        try {
            for (String line : Files.readAllLines(group.resolve("memory.stat"))) {
                if (line.startsWith(hierarchy.ownMemory())) {
                    long own =
                            Long.parseLong(line.substring(hierarchy.ownMemory().length()));
                    limit = Math.max(limit, own + cacheBytes);
                    Cgroups.write(group.resolve(hierarchy.limitFile()), Long.toString(limit));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
