package io.cairn.node.requests;

import io.cairn.protocol.Limits;
import io.cairn.protocol.wire.TraceStep;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;

/** Picks the first steps of a trace, out of any number that come in any order, and some of them twice. */
public final class StepWindow {
    private static final Comparator<TraceStep> BY_START = Comparator.comparingLong(TraceStep::getStartMicros);

    private final Queue<TraceStep> steps = new PriorityQueue<>(BY_START.reversed());
    private final Set<TraceStep> known = new HashSet<>();

    public synchronized void add(TraceStep step) {
        if (known.add(withoutStart(step))) {
            steps.add(step);
        }
        if (steps.size() > Limits.STEPS_PER_TRACE) {
            known.remove(withoutStart(steps.remove()));
        }
    }

    public synchronized List<TraceStep> steps() {
        return steps.stream().sorted(BY_START).toList();
    }

    /** The start is worked out anew for each copy of a step, so it differs between those in memory and on disk. */
    private static TraceStep withoutStart(TraceStep step) {
        return step.toBuilder().clearStartMicros().build();
    }
}
