package io.cairn.simulator;

import io.cairn.protocol.layout.ObjectId;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What clients saw of one object. It is right if the operations can be put in one order that respects real time and
 * explains every answer. A lost write, a stale read, a doubled operation and a wrong byte each make that impossible.
 */
final class History {
    static final String VIOLATION = "no order explains the answers";

    private record Entry(Operation operation, long start, long end, boolean certain) {}

    private record Stage(BitSet done, Operation.State state) {}

    private final List<Entry> entries = new ArrayList<>();

    void add(Operation operation, long start, long end) {
        entries.add(new Entry(operation, start, end, true));
    }

    /** Adds an operation that took effect before its end, or never. */
    void addUncertain(Operation operation, long start, long end) {
        entries.add(new Entry(operation, start, end, false));
    }

    void check(ObjectId object) {
        entries.sort(Comparator.comparingLong(Entry::start));
        if (!explains(new BitSet(), Operation.State.ABSENT, new HashSet<>())) {
            throw new AssertionError(VIOLATION + " for " + object + ":\n"
                    + entries.stream().map(Entry::toString).collect(Collectors.joining("\n")));
        }
    }

    private boolean explains(BitSet done, Operation.State state, Set<Stage> tried) {
        List<Integer> candidates = mayComeNext(done);
        for (int i : candidates) {
            // What changes nothing loses nothing by coming as early as it can.
            Operation operation = entries.get(i).operation();
            boolean observes = operation instanceof Operation.Read || operation instanceof Operation.StaleWrite;
            if (observes && operation.apply(state) != null) {
                return explainsAfter(i, done, state, tried);
            }
        }
        for (int i : candidates) {
            Entry entry = entries.get(i);
            Operation.State next = entry.operation().apply(state);
            if ((!entry.certain() && explainsAfter(i, done, state, tried))
                    || (next != null && explainsAfter(i, done, next, tried))) {
                return true;
            }
        }
        return candidates.isEmpty();
    }

    private boolean explainsAfter(int entry, BitSet done, Operation.State state, Set<Stage> tried) {
        BitSet more = (BitSet) done.clone();
        more.set(entry);
        return tried.add(new Stage(more, state)) && explains(more, state, tried);
    }

    /** The entries left that began before any of them ended, those that ended soonest first. */
    private List<Integer> mayComeNext(BitSet done) {
        long firstEnd = Long.MAX_VALUE;
        List<Integer> candidates = new ArrayList<>();
        for (int i = done.nextClearBit(0);
                i < entries.size() && entries.get(i).start() < firstEnd;
                i = done.nextClearBit(i + 1)) {
            firstEnd = Math.min(firstEnd, entries.get(i).end());
            candidates.add(i);
        }
        candidates.sort(Comparator.comparingLong(i -> entries.get(i).end()));
        return candidates;
    }
}
