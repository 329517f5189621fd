package io.cairn.cli.bench;

import java.util.Locale;

/** The kinds of work that are measured. */
public enum Workload {
    WRITE("Write and sync", "MiB/s", 1),
    READ("Read", "MiB/s", 1),
    RANDOM_READ("Random 4 KiB reads", "reads/s", 1, 16),
    APPEND("4 KiB append and sync", "ms, median", 1),
    RECORD_APPEND("1 KiB records appended to one file", "records/s", 16),
    FOLLOW("A record reaches a follower", "ms, longest", 1),
    LAZY_WRITE("Parts of one file written lazily", "MiB/s", 1, 2),
    CREATE("Create", "files/s", 1, 16),
    RENAME("Rename", "files/s", 1, 16),
    DELETE("Delete", "files/s", 1, 16),
    STAT("Stat", "files/s", 1, 16),
    LIST("List", "entries/s", 1, 16),
    SMALL_WRITE("4 KiB files written and synced", "files/s", 1, 16),
    SMALL_READ("4 KiB files read", "files/s", 1, 16),
    MIXED_WRITE("Mixed sizes written and synced", "MiB/s", 4),
    MIXED_READ("Mixed sizes read", "MiB/s", 4),
    PIPELINED_STAT("Stat, pipelined", "files/s", 1);

    private final String title;
    private final String unit;
    private final int fewestThreads;
    private final int mostThreads;

    Workload(String title, String unit, int threads) {
        this(title, unit, threads, threads);
    }

    Workload(String title, String unit, int fewestThreads, int mostThreads) {
        this.title = title;
        this.unit = unit;
        this.fewestThreads = fewestThreads;
        this.mostThreads = mostThreads;
    }

    /** The name on the command line and in JSON. */
    public String id() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public String title() {
        return title;
    }

    public String unit() {
        return unit;
    }

    int[] threadCounts() {
        return fewestThreads == mostThreads ? new int[] {fewestThreads} : new int[] {fewestThreads, mostThreads};
    }
}
