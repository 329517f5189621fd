package io.cairn.bench.options;

import java.util.List;

/** The work that {@code --only} chooses. A name without threads, such as {@code stat}, means all its thread counts. */
public final class Selection {
    private final List<String> names;

    /** No name chooses everything. One that answers to none of the known ids is refused. */
    public Selection(List<String> names, List<String> known) {
        this.names = names.stream().map(name -> name.replace('_', '-')).toList();
        for (String name : this.names) {
            if (known.stream().noneMatch(id -> answersTo(id, name))) {
                throw new IllegalArgumentException("this table has no workload '" + name + "'. Choose from "
                        + String.join(", ", known) + "; the threads may be left out.");
            }
        }
    }

    public boolean has(String id) {
        return names.isEmpty() || names.stream().anyMatch(name -> answersTo(id, name));
    }

    private static boolean answersTo(String id, String name) {
        return id.equals(name) || id.startsWith(name + ":");
    }
}
