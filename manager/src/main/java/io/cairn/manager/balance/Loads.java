package io.cairn.manager.balance;

import static java.util.stream.Collectors.groupingBy;

import io.cairn.manager.member.Reports;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.BalanceSettings;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.NodeUsage;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The loads of the nodes that are up, smoothed over a few seconds. Here a load can pass 1. Nodes that share their
 * processors, or their link, get one figure for it, so that they never seem able to relieve each other of it.
 */
public final class Loads {
    /** How long an imbalance must hold before anything is done about it. */
    public static final Duration LASTING = Duration.ofSeconds(10);

    /** The least that a step must be predicted to gain. */
    public static final double MARGIN = 0.15;

    /** An overload that wanders from node to node faster than this would catch up before a step had paid. */
    private static final Duration TURN = Duration.ofSeconds(40);

    /** Of each new sample, in the load and in the usual load. */
    private static final double RECENT = 0.5;

    private static final double LONG_RUN = 0.02;

    private static final class Reading {
        NodeUsage usage = NodeUsage.getDefaultInstance();
        int samples;
        double cpu;
        double ownCores;
        double load;
        double usual;
        long calmAt;

        @Nullable
        Long overloadedAt;
    }

    private final Reading unknown = new Reading();
    private Map<String, Reading> readings = Map.of();
    private BalanceSettings settings = Weights.DEFAULTS;
    private double mean;
    private long sampledAt;

    /** Call it once a period. */
    public void sample(ClusterMap map, Reports reports, BalanceSettings current, long now) {
        settings = current;
        sampledAt = now;
        Map<String, Reading> earlier = readings;
        readings = new HashMap<>();
        for (Node node : map.nodes().values()) {
            NodeUsage usage = reports.of(node.getName()).getUsage();
            if (node.getUp() && usage.getCores() > 0) {
                Reading reading = Objects.requireNonNullElseGet(earlier.get(node.getName()), Reading::new);
                reading.usage = usage;
                readings.put(node.getName(), reading);
            }
        }
        ToDoubleFunction<NodeUsage> cpu = pooled(NodeUsage::getProcessors, NodeUsage::getCpu);
        ToDoubleFunction<NodeUsage> network = pooled(NodeUsage::getLink, NodeUsage::getNetwork);
        readings.values()
                .forEach(reading ->
                        add(reading, cpu.applyAsDouble(reading.usage), network.applyAsDouble(reading.usage)));
        mean = readings.values().stream()
                .mapToDouble(reading -> reading.load)
                .average()
                .orElse(0);
    }

    public double threshold() {
        return settings.getThreshold();
    }

    public boolean knows(String node) {
        return readings.containsKey(node);
    }

    public double of(String node) {
        return reading(node).load;
    }

    /** The share of its cores that is gone, to this node or to other programs. */
    public double cpu(String node) {
        return reading(node).cpu;
    }

    public double cores(String node) {
        return reading(node).usage.getCores();
    }

    public double spareCores(String node) {
        return cores(node) * (1 - cpu(node));
    }

    public boolean isOverloaded(String node) {
        return knows(node) && sampledAt - reading(node).calmAt >= LASTING.toNanos();
    }

    /** Whether a node's overload is young, and came soon after another node's. */
    boolean takesTurnsWith(String node, String other) {
        long began = reading(node).calmAt;
        Long ended = reading(other).overloadedAt;
        return ended != null && began - ended < TURN.toNanos() && sampledAt - began < TURN.toNanos();
    }

    /** Whether a node is loaded well beyond the others, so that copies had better go elsewhere. */
    public boolean isBusy(String node) {
        return of(node) > mean + MARGIN && of(node) > threshold() / 2;
    }

    public boolean sharesProcessors(String one, String other) {
        long processors = reading(one).usage.getProcessors();
        return processors != 0 && processors == reading(other).usage.getProcessors();
    }

    double mean() {
        return mean;
    }

    /** Over the last few minutes. */
    double usual(String node) {
        return reading(node).usual;
    }

    double ownCores(String node) {
        return reading(node).ownCores;
    }

    /** What so much work would add to a node's load. */
    double costOf(double cores, double bytesPerSecond, String node) {
        NodeUsage usage = reading(node).usage;
        double network = Math.min(1, bytesPerSecond / Weights.linkSpeed(usage.getLinkSpeed(), settings));
        return Weights.sum(knows(node) ? cores / usage.getCores() : 0, network, 0, settings);
    }

    NodeUsage usage(String node) {
        return reading(node).usage;
    }

    /** Such as "node2 has a load of 0.95 (CPU 91%, network 0%, disk 20%)". */
    public String describe(String node) {
        NodeUsage usage = usage(node);
        return "%s has a load of %s (CPU %s%%, network %s%%, disk %s%%)"
                .formatted(
                        node,
                        Step.figure(of(node)),
                        Math.round(100 * cpu(node)),
                        Math.round(100 * usage.getNetwork()),
                        Math.round(100 * usage.getDisk()));
    }

    private void add(Reading reading, double cpu, double network) {
        boolean first = reading.samples++ == 0;
        double share = first ? 1 : RECENT;
        double load = Weights.sum(cpu, network, reading.usage.getDisk(), settings);
        reading.cpu += share * (cpu - reading.cpu);
        reading.ownCores += share * (reading.usage.getOwnCores() - reading.ownCores);
        reading.load += share * (load - reading.load);
        reading.usual += Math.max(LONG_RUN, 1.0 / reading.samples) * (load - reading.usual);
        if (first || reading.load < threshold()) {
            reading.calmAt = sampledAt;
        } else if (sampledAt - reading.calmAt >= LASTING.toNanos()) {
            reading.overloadedAt = sampledAt;
        }
    }

    private ToDoubleFunction<NodeUsage> pooled(Function<NodeUsage, Long> resource, ToDoubleFunction<NodeUsage> share) {
        Map<Long, Double> means = readings.values().stream()
                .map(reading -> reading.usage)
                .collect(groupingBy(resource, Collectors.averagingDouble(share)));
        means.remove(0L);
        return usage -> means.getOrDefault(resource.apply(usage), share.applyAsDouble(usage));
    }

    private Reading reading(String node) {
        return readings.getOrDefault(node, unknown);
    }
}
