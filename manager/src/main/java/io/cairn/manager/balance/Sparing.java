package io.cairn.manager.balance;

import static java.util.Objects.requireNonNull;

import io.cairn.manager.map.Draft;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Node;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Has an overloaded node's backups head its chains and answer its reads, until it can do so again. */
final class Sparing implements Tactic {
    /** Less than this is no traffic to speak of. */
    private static final long LEAST_DEMAND = 256 << 10;

    /** Of a write's cost, the part that a chain's last member is spared. */
    private static final double HEAD_SHARE = 0.3;

    private static final Duration CALM = Duration.ofMinutes(1);

    /** From this load on, backups have nothing left, and even an overloaded node's help is of use. */
    private static final double SATURATED = 0.95;

    private record Calm(String node) {}

    private record Futile(String node) {}

    /** The cluster's mean load when sparing a node proved futile. It is not tried again until that has fallen. */
    private final Map<String, Double> futileAt = new HashMap<>();

    @Override
    public List<Step> propose(Situation situation) {
        futileAt.keySet().retainAll(situation.map().nodes().keySet());
        futileAt.values().removeIf(mean -> situation.loads().mean() < mean - Loads.MARGIN);
        return situation
                .ableNodes()
                .flatMap(node -> (node.getSpared()
                                ? restore(node.getName(), situation)
                                : spare(node.getName(), situation))
                        .stream())
                .toList();
    }

    private Optional<Step> spare(String node, Situation situation) {
        Loads loads = situation.loads();
        long demand = Work.demandOn(node, situation);
        if (!loads.isOverloaded(node) || !loads.isBusy(node) || demand < LEAST_DEMAND || futileAt.containsKey(node)) {
            return Optional.empty();
        }
        long read = situation
                .disksOf(node)
                .mapToLong(disk -> disk.getDemand().getRead())
                .sum();
        Work work = Work.ofStorage(node, situation).times((read + HEAD_SHARE * (demand - read)) / demand);
        List<String> backups = backupsOf(node, situation);
        Work each = work.times(1.0 / Math.max(1, backups.size()));
        double predicted = backups.stream()
                .mapToDouble(backup -> loads.of(backup) + each.on(backup, situation))
                .average()
                .orElse(Double.MAX_VALUE);
        if (predicted > loads.of(node) - Loads.MARGIN
                || backups.stream().noneMatch(to -> Leaders.isRefuge(to, node, situation))) {
            return Optional.empty();
        }
        return Optional.of(new Step(
                Step.Cost.ROLE,
                loads.of(node) - predicted,
                "Hand %s's chain heads and reads to its backups".formatted(node),
                "%s, and they would have %s".formatted(loads.describe(node), Step.figure(predicted)),
                Set.of(Step.node(node)),
                Leaders.COOL_DOWN,
                new Gauge("the load under those chain heads", later -> loadUnderHeads(node, backups, later)),
                draft -> mark(draft, node, true, work.on(node, situation) / totalDemand(situation))));
    }

    private Optional<Step> restore(String node, Situation situation) {
        Loads loads = situation.loads();
        double withItsWork = loads.of(node)
                + requireNonNull(situation.map().nodes().get(node)).getSparedLoad() * totalDemand(situation);
        List<String> standIns = backupsOf(node, situation);
        double backups = mean(standIns, situation);
        boolean isCalm = situation.lasts(
                new Calm(node),
                withItsWork < situation.threshold() - Loads.MARGIN,
                standIns.stream().anyMatch(loads::isOverloaded) ? Loads.LASTING : CALM);
        boolean isFutile = situation.lasts(
                new Futile(node),
                backups >= situation.threshold()
                        && (backups > withItsWork
                                || (backups >= SATURATED && backups > loads.of(node) - Loads.MARGIN / 2)),
                Loads.LASTING);
        if (!isCalm && !isFutile) {
            return Optional.empty();
        }
        return Optional.of(new Step(
                Step.Cost.ROLE,
                Loads.MARGIN,
                "Give %s its chain heads and reads back".formatted(node),
                "%s, and its backups have %s".formatted(loads.describe(node), Step.figure(backups)),
                Set.of(Step.node(node)),
                Leaders.COOL_DOWN,
                new Gauge("the load of its backups", later -> mean(backupsOf(node, later), later)),
                draft -> {
                    if (isFutile) {
                        futileAt.put(node, loads.mean());
                    }
                    mark(draft, node, false, 0);
                }));
    }

    /** The nodes that would take over: those of one group if most reads are of that, and else all that have disks. */
    private static List<String> backupsOf(String node, Situation situation) {
        long demand = Work.demandOn(node, situation);
        Optional<Group> dominant = situation
                .disksOf(node)
                .flatMap(disk -> disk.getMostReadList().stream())
                .filter(group -> group.getRead() > demand / 2)
                .map(group -> situation.map().groups().get(group.getGroup()))
                .filter(Objects::nonNull)
                .findAny();
        Stream<Node> others = dominant.map(group -> HotGroups.holders(group, situation.map()).stream())
                .orElseGet(situation::ableNodes)
                .filter(other -> !other.getSpared() && !other.getName().equals(node))
                .filter(other -> situation.disksOf(other.getName()).findAny().isPresent());
        return others.map(Node::getName)
                .limit(dominant.filter(group -> group.getReaders() == 0).isPresent() ? 1 : Long.MAX_VALUE)
                .toList();
    }

    private static double loadUnderHeads(String node, List<String> backups, Situation situation) {
        boolean spared = situation
                .map()
                .nodes()
                .getOrDefault(node, Node.getDefaultInstance())
                .getSpared();
        return spared ? mean(backups, situation) : situation.loads().of(node);
    }

    private static double mean(List<String> nodes, Situation situation) {
        return nodes.stream().mapToDouble(situation.loads()::of).average().orElse(0);
    }

    private static long totalDemand(Situation situation) {
        return situation
                .ableNodes()
                .mapToLong(node -> Work.demandOn(node.getName(), situation))
                .sum();
    }

    private static void mark(Draft draft, String name, boolean spared, double load) {
        draft.put(requireNonNull(draft.topology().nodes().get(name)).toBuilder()
                .setSpared(spared)
                .setSparedLoad(load)
                .build());
    }
}
