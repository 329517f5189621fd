package io.cairn.node.requests;

import static java.util.stream.Collectors.joining;

import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.watch.Descriptions;
import io.cairn.protocol.watch.Events;
import io.cairn.protocol.watch.Recorder;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Member;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.SlowOperation;
import io.cairn.protocol.wire.TraceStep;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The operations that are slow on this node now. It says what each waits for, and logs it once. */
public final class SlowOperations {
    private final Map<Recorder, List<SlowOperation>> byUnit = new HashMap<>();
    private final String node;
    private final Supplier<ClusterMap> map;

    /** A stall makes everything slow at once, which must crowd neither its cause nor a holder's name out of the log. */
    private final Ration stalls = new Ration();

    private final Ration conflicts = new Ration();

    public SlowOperations(String node, Supplier<ClusterMap> map) {
        this.node = node;
        this.map = map;
    }

    /** Those that have waited longest, the longest first. */
    public static List<SlowOperation> longest(Stream<SlowOperation> operations) {
        return operations
                .sorted(Comparator.comparingLong(slow -> -slow.getStep().getNanos()))
                .limit(Recorder.MAX_SLOW)
                .toList();
    }

    public List<SlowOperation> now() {
        return longest(byUnit.values().stream().flatMap(List::stream));
    }

    void retain(Collection<Recorder> units) {
        byUnit.keySet().retainAll(units);
    }

    void stuck(Recorder unit, long nanos) {
        if (nanos >= Recorder.SLOW.toNanos()) {
            SlowOperation everything = SlowOperation.newBuilder()
                    .setStep(TraceStep.newBuilder().setUnit(unit.unit()).setNanos(nanos))
                    .setWaitsFor(unit.unit() + ", whose thread is stuck")
                    .build();
            update(unit, List.of(everything));
        }
    }

    void update(Recorder unit, List<SlowOperation> recorded) {
        List<SlowOperation> operations = recorded.stream().map(this::explained).toList();
        Set<SlowOperation> known = new HashSet<>();
        byUnit.getOrDefault(unit, List.of()).forEach(slow -> known.add(timeless(slow)));
        byUnit.put(unit, operations);
        operations.stream().filter(slow -> known.add(timeless(slow))).forEach(this::log);
    }

    private SlowOperation explained(SlowOperation slow) {
        SlowOperation.Builder explained = slow.toBuilder();
        explained.getStepBuilder().setNode(node);
        if (slow.getWaitsFor().isEmpty()) {
            String unit = slow.getStep().getUnit();
            explained.setWaitsFor(
                    switch (slow.getStep().getRole()) {
                        case SHARD -> "a majority of " + unit + " to commit";
                        case HEAD -> "its chain (" + chainOf(slow.getGroup()) + ") to sync it";
                        case MIDDLE, TAIL -> unit + " to sync it";
                        case REPLICA, UNRECOGNIZED -> unit + ", or a write to the same bytes";
                    });
        }
        return explained.build();
    }

    private String chainOf(long group) {
        ClusterMap current = map.get();
        return current.groups().getOrDefault(group, Group.getDefaultInstance()).getMembersList().stream()
                .filter(member -> member.getState() == Member.State.SERVING)
                .map(member -> current.nodeOf(member.getDisk()))
                .filter(Objects::nonNull)
                .map(Node::getName)
                .collect(joining(", "));
    }

    /** What stays the same while a wait lasts. One for a lock goes on under new ids. */
    private static SlowOperation timeless(SlowOperation slow) {
        SlowOperation.Builder same = slow.toBuilder();
        same.getStepBuilder().clearId().clearStartMicros().clearNanos();
        return same.build();
    }

    private void log(SlowOperation slow) {
        if ((slow.hasHolder() ? conflicts : stalls).take()) {
            Events.SLOW.warn(Descriptions.of(slow));
        }
    }
}
