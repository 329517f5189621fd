package io.cairn.cli.bench;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;

/** A workload with a number of threads: one row of a table. */
public record Trial(Workload workload, int threads) {
    /** The workloads' names, for help and shell completion. */
    public static final class Names implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Arrays.stream(Workload.values()).map(Workload::id).iterator();
        }
    }

    private static final List<Trial> ALL = Arrays.stream(Workload.values())
            .flatMap(workload ->
                    Arrays.stream(workload.threadCounts()).mapToObj(threads -> new Trial(workload, threads)))
            .toList();

    /** The trials that names like {@code stat} and {@code stat:16} choose, in the usual order; all, given no name. */
    public static List<Trial> select(List<String> names) {
        for (String name : names) {
            if (ALL.stream().noneMatch(trial -> trial.answersTo(name))) {
                throw new IllegalArgumentException("there is no workload '" + name + "'. Choose from "
                        + ALL.stream().map(Trial::id).collect(joining(", ")) + "; the threads may be left out.");
            }
        }
        return ALL.stream()
                .filter(trial -> names.isEmpty() || names.stream().anyMatch(trial::answersTo))
                .toList();
    }

    public String id() {
        return workload.id() + ":" + threads;
    }

    public String title() {
        return threads == 1 ? workload.title() : workload.title() + ", " + threads + " threads";
    }

    private boolean answersTo(String name) {
        String plain = name.strip().toLowerCase(Locale.ROOT).replace('_', '-');
        return plain.equals(id()) || plain.equals(workload.id());
    }
}
