package io.cairn.node.requests;

import io.cairn.protocol.watch.Tally;
import io.cairn.protocol.wire.TraceStep;
import io.cairn.protocol.wire.Traffic;
import io.cairn.protocol.wire.TrafficSample;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** This node's traffic: by the second for the last five minutes, and in all. It belongs to one loop. */
public final class TrafficHistory {
    private static final int SECONDS = 300;

    private final Deque<TrafficSample> samples = new ArrayDeque<>(List.of(TrafficSample.getDefaultInstance()));
    private final Tally total = new Tally();
    private Tally second = new Tally();

    /** The newest first. */
    public List<TrafficSample> samples(int count) {
        return samples.stream().limit(Integer.toUnsignedLong(count)).toList();
    }

    public TrafficSample latest() {
        return samples.getFirst();
    }

    public Traffic total(TraceStep.Role role) {
        return total.of(role.getNumber());
    }

    void add(TrafficSample traffic) {
        second.add(traffic);
        total.add(traffic);
    }

    void endSecond() {
        samples.addFirst(second.sample());
        second = new Tally();
        if (samples.size() > SECONDS) {
            samples.removeLast();
        }
    }
}
