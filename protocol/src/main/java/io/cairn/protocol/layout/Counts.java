package io.cairn.protocol.layout;

import io.cairn.protocol.wire.CountedRun;
import io.cairn.protocol.wire.Range;
import java.util.ArrayList;
import java.util.List;

/** How many files show each object, kept as sorted runs. No run counts 0, and those that touch differ. */
public final class Counts {
    private Counts() {}

    /** Adds a number, which may be negative, to the count of each object in a range. None falls below 0. */
    public static List<CountedRun> plus(List<CountedRun> runs, Range objects, long added) {
        List<CountedRun> result = new ArrayList<>(runs.size() + 2);
        long start = objects.getStart();
        long end = objects.getEnd();
        long done = 0;
        for (CountedRun run : runs) {
            append(result, Math.max(done, start), Math.min(run.getStart(), end), added);
            append(result, run.getStart(), Math.min(run.getEnd(), start), run.getFiles());
            append(result, Math.max(run.getStart(), start), Math.min(run.getEnd(), end), run.getFiles() + added);
            append(result, Math.max(run.getStart(), end), run.getEnd(), run.getFiles());
            done = run.getEnd();
        }
        append(result, Math.max(done, start), end, added);
        return result;
    }

    /** The objects in a range that just one file shows. */
    public static List<Range> shownOnce(List<CountedRun> runs, Range objects) {
        return runs.stream()
                .filter(run ->
                        run.getFiles() == 1 && run.getStart() < objects.getEnd() && objects.getStart() < run.getEnd())
                .map(run -> Ranges.of(
                        Math.max(run.getStart(), objects.getStart()), Math.min(run.getEnd(), objects.getEnd())))
                .toList();
    }

    private static void append(List<CountedRun> runs, long start, long end, long files) {
        if (start >= end || files <= 0) {
            return;
        }
        int last = runs.size() - 1;
        boolean continues =
                last >= 0 && runs.get(last).getEnd() == start && runs.get(last).getFiles() == files;
        long from = continues ? runs.remove(last).getStart() : start;
        runs.add(CountedRun.newBuilder()
                .setStart(from)
                .setEnd(end)
                .setFiles(files)
                .build());
    }
}
