package io.cairn.node.watch;

import io.cairn.node.events.EventWindow;
import io.cairn.node.requests.SlowOperations;
import io.cairn.node.requests.StepWindow;
import io.cairn.protocol.watch.Tally;
import io.cairn.protocol.wire.NodeActivity;
import io.cairn.protocol.wire.SlowOperation;
import io.cairn.protocol.wire.WatchReply;
import io.cairn.protocol.wire.WatchRequest;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Joins the nodes' answers to one request as they come, so that it holds little more than one of them. */
final class Canvass {
    /** Puts node2 before node10. */
    private static final Comparator<String> NAME_ORDER =
            Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());

    private final EventWindow events;
    private final StepWindow steps = new StepWindow();
    private final Map<String, NodeActivity> nodes = new TreeMap<>(NAME_ORDER);
    private final List<Tally> samples = new ArrayList<>();
    private final Set<String> silent = new TreeSet<>(NAME_ORDER);
    private List<SlowOperation> slow = List.of();

    Canvass(WatchRequest request) {
        this.events = new EventWindow(request.getGetEvents());
    }

    void add(WatchReply answer) {
        answer.getEventsList().forEach(events::add);
        answer.getStepsList().forEach(steps::add);
        answer.getNodesList().forEach(node -> nodes.put(node.getName(), node));
        // Samples line up by their age, so the nodes' clocks need not agree.
        for (int age = 0; age < answer.getSamplesCount(); age++) {
            if (age == samples.size()) {
                samples.add(new Tally());
            }
            samples.get(age).add(answer.getSamples(age));
        }
        slow = SlowOperations.longest(Stream.concat(slow.stream(), answer.getSlowList().stream()));
        silent.addAll(answer.getSilentList());
    }

    void addSilent(String node) {
        silent.add(node);
    }

    WatchReply reply() {
        return WatchReply.newBuilder()
                .addAllEvents(events.events())
                .addAllSteps(steps.steps())
                .addAllNodes(nodes.values())
                .addAllSamples(samples.stream().map(Tally::sample).toList())
                .addAllSlow(slow)
                .addAllSilent(silent)
                .build();
    }
}
