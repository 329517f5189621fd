package io.cairn.node.metrics;

import com.google.protobuf.ByteString;
import io.cairn.node.requests.SlowOperations;
import io.cairn.node.requests.TrafficHistory;
import io.cairn.protocol.watch.Tally;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.DiskStatus;
import io.cairn.protocol.wire.NodeStatus;
import io.cairn.protocol.wire.NodeUsage;
import io.cairn.protocol.wire.ShardStatus;
import io.cairn.protocol.wire.TraceStep.Role;
import io.cairn.protocol.wire.Traffic;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** One scrape. It is worked out from what the node keeps anyway, so metrics cost nothing until they are asked for. */
public final class Metrics {
    public static final String CONTENT_TYPE = PrometheusTextFormatWriter.CONTENT_TYPE;

    private static final double NANOS_PER_SECOND = 1e9;

    private final MetricSnapshots.Builder all = MetricSnapshots.builder();

    private Metrics() {}

    /** The status is a brief one, about this node. */
    public static Metrics of(String node, ClusterStatus status, TrafficHistory traffic, SlowOperations slow) {
        Metrics metrics = new Metrics();
        metrics.addCluster(node, status);
        status.getNodesList().forEach(metrics::addNode);
        metrics.addShards(node, status);
        metrics.addTraffic(traffic);
        metrics.addProcess();
        metrics.gauge(
                "cairn_slow_operations",
                "Operations that have waited here for over a second.",
                slow.now().size());
        return metrics;
    }

    public ByteString text() {
        try (ByteString.Output text = ByteString.newOutput()) {
            PrometheusTextFormatWriter.create().write(text, all.build());
            return text.toByteString();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void addCluster(String node, ClusterStatus status) {

        long shardsLed = status.getShardsList().stream()
                .filter(shard -> shard.getLeader().equals(node))
                .count();
        gauge("cairn_cluster_health", "2 for ok, 1 for degraded, 0 for unavailable.", status.getHealthValue());
        gauge("cairn_cluster_nodes", "Nodes in the cluster.", status.getCounts().getNodes());
        gauge("cairn_cluster_nodes_up", "Nodes that are up.", status.getCounts().getNodesUp());
        gauge("cairn_manager_leader", "1 if this node leads the manager.", node.equals(status.getManager()) ? 1 : 0);
        gauge("cairn_shards_led", "Metadata shards that this node leads.", (double) shardsLed);
        // Only the manager knows the rest, and zeros would say that all is well.
        if (!status.getManager().isEmpty()) {
            gauge("cairn_cluster_shards", "Metadata shards, dormant ones included.", status.getShardsCount());
            gauge("cairn_cluster_groups", "Placement groups.", status.getGroups());
            gauge("cairn_cluster_groups_degraded", "Groups that lack copies.", status.getDegradedGroups());
            gauge("cairn_cluster_groups_repairing", "Groups that are being copied.", status.getRepairingGroups());
            gauge("cairn_cluster_groups_moving", "Groups that are moving to other disks.", status.getMovingGroups());
            gauge(
                    "cairn_cluster_groups_lost",
                    "Groups with no current copy.",
                    status.getCounts().getLostGroups());
            gauge("cairn_cluster_used_bytes", "File contents, with redundancy.", (double) status.getUsedBytes());
            gauge("cairn_cluster_free_bytes", "Free space on all disks.", (double) status.getFreeBytes());
            gauge("cairn_cluster_capacity_bytes", "The size of all disks.", (double) status.getCapacityBytes());
        }
    }

    private void addShards(String node, ClusterStatus status) {
        Map<Labels, ShardStatus> led = new HashMap<>();
        status.getShardsList().stream()
                .filter(shard -> shard.getLeader().equals(node))
                .forEach(shard -> led.put(Labels.of("shard", Integer.toString(shard.getId())), shard));
        gauge(
                "cairn_shard_load",
                "The share of one processor that the shard's thread uses.",
                led,
                ShardStatus::getLoad);
        gauge("cairn_shard_operations", "Clients' calls a second.", led, ShardStatus::getOperations);
        gauge("cairn_shard_inodes", "An estimate of the shard's inodes.", led, ShardStatus::getInodes);
    }

    private void addNode(NodeStatus node) {
        Map<Labels, DiskStatus> disks = new HashMap<>();
        node.getDisksList().forEach(disk -> disks.put(Labels.of("disk", disk.getPath()), disk));
        gauge("cairn_node_load", "This node's load, from 0 to 1.", node.getLoad());
        NodeUsage usage = node.getUsage();
        gauge("cairn_node_cpu_ratio", "The share of its CPU time that is gone, to any program.", usage.getCpu());
        gauge("cairn_node_network_ratio", "The share of its link's speed that is used.", usage.getNetwork());
        gauge("cairn_node_disk_ratio", "The share of its disks' space that is taken.", usage.getDisk());
        gauge("cairn_node_overloaded", "1 if its load has stayed over the threshold.", usage.getOverloaded() ? 1 : 0);
        gauge("cairn_disk_up", "1 if the disk is in service.", disks, disk -> disk.getUp() ? 1 : 0);
        gauge("cairn_disk_used_bytes", "File contents on the disk.", disks, DiskStatus::getUsedBytes);
        gauge("cairn_disk_free_bytes", "Free space on the disk.", disks, DiskStatus::getFreeBytes);
        gauge("cairn_disk_capacity_bytes", "The size of the disk.", disks, DiskStatus::getCapacityBytes);
    }

    private void addTraffic(TrafficHistory history) {
        Map<Labels, Traffic> roles = new HashMap<>();
        for (Role role : EnumSet.complementOf(EnumSet.of(Role.UNRECOGNIZED))) {
            roles.put(Labels.of("role", role.name().toLowerCase(Locale.ROOT)), history.total(role));
        }
        counter("cairn_requests", "Requests that this node has answered.", roles, Traffic::getRequests);
        counter("cairn_request_failures", "Those that met damage, an outage or a bug.", roles, Traffic::getFailures);
        counter("cairn_request_bytes", "File bytes that were read or written.", roles, Traffic::getBytes);
        List<Double> bounds = IntStream.range(0, Tally.BUCKETS)
                .mapToObj(bucket -> bucket == Tally.BUCKETS - 1
                        ? Double.POSITIVE_INFINITY
                        : (double) (Tally.FIRST_BUCKET_NANOS << bucket) / NANOS_PER_SECOND)
                .toList();
        HistogramSnapshot.Builder latency = HistogramSnapshot.builder()
                .name("cairn_request_duration_seconds")
                .help("From a request's arrival to its answer.");
        roles.forEach((labels, traffic) -> latency.dataPoint(HistogramDataPointSnapshot.builder()
                .labels(labels)
                .classicHistogramBuckets(ClassicHistogramBuckets.of(bounds, traffic.getLatenciesList()))
                .sum((double) traffic.getNanos() / NANOS_PER_SECOND)
                .build()));
        all.metricSnapshot(latency.build());
    }

    private void addProcess() {
        Runtime runtime = Runtime.getRuntime();
        Duration cpu = ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
        counter(
                "process_cpu_seconds",
                "Processor time that the node has used.",
                Map.of(Labels.EMPTY, cpu),
                used -> (double) used.toNanos() / NANOS_PER_SECOND);
        gauge("cairn_heap_used_bytes", "Java heap in use.", (double) (runtime.totalMemory() - runtime.freeMemory()));
        gauge("cairn_heap_limit_bytes", "The most that the Java heap may grow to.", (double) runtime.maxMemory());
    }

    private void gauge(String name, String help, double value) {
        gauge(name, help, Map.of(Labels.EMPTY, value), Double::doubleValue);
    }

    private <T> void gauge(String name, String help, Map<Labels, T> subjects, ToDoubleFunction<T> value) {
        GaugeSnapshot.Builder gauge = GaugeSnapshot.builder().name(name).help(help);
        subjects.forEach((labels, subject) -> gauge.dataPoint(GaugeDataPointSnapshot.builder()
                .labels(labels)
                .value(value.applyAsDouble(subject))
                .build()));
        all.metricSnapshot(gauge.build());
    }

    private <T> void counter(String name, String help, Map<Labels, T> subjects, ToDoubleFunction<T> value) {
        CounterSnapshot.Builder counter = CounterSnapshot.builder().name(name).help(help);
        subjects.forEach((labels, subject) -> counter.dataPoint(CounterDataPointSnapshot.builder()
                .labels(labels)
                .value(value.applyAsDouble(subject))
                .build()));
        all.metricSnapshot(counter.build());
    }
}
