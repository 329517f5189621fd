package io.cairn.manager.member;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;

import io.cairn.manager.chain.Chains;
import io.cairn.manager.chain.GroupHealth;
import io.cairn.manager.map.Draft;
import io.cairn.manager.map.Ledger;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.Pools;
import io.cairn.protocol.watch.Events;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.DiskWitness;
import io.cairn.protocol.wire.Node;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Decides which disks are up, which are given up, and which have gone back in time. */
public final class Disks {
    /** For a disk that its running node cannot use: it may only hang for a moment. */
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final Map<Long, Long> downSince = new HashMap<>();
    private final Set<String> nodesOpening = new HashSet<>();
    private final Ledger ledger;
    private final Duration gracePeriod;
    private final Duration patience;
    private Map<Long, Disk> indexed = Map.of();
    private Map<String, List<Disk>> byNode = Map.of();

    public Disks(Ledger ledger, Duration gracePeriod) {
        this.ledger = ledger;
        this.gracePeriod = gracePeriod;
        this.patience = Collections.min(List.of(PATIENCE, gracePeriod));
    }

    /**
     * Takes in what the registered incarnation of a node says of its disks. The first such report must be taken in the
     * draft that registers the incarnation, so that no disk stays up unchecked.
     */
    public void hear(Node node, List<DiskReport> reports) {
        Draft draft = ledger.draft();
        for (Disk disk : disksOf(node)) {
            if (reports.stream().noneMatch(report -> report.getId() == disk.getId() && report.getUp())) {
                draft.put(disk.toBuilder().setUp(false).build());
            }
        }
        reports.stream().filter(DiskReport::getUp).forEach(report -> hearOfWorking(node, report));
    }

    /**
     * Takes in a report on all the directories that a node was given. A disk that is in none of them was wiped, is
     * unusable or has been removed, but that is not known while one of them is still opening.
     */
    public void giveUpMissing(Node node, List<DiskReport> reports) {
        if (reports.stream().anyMatch(DiskReport::getOpening)) {
            nodesOpening.add(node.getName());
            return;
        }
        nodesOpening.remove(node.getName());
        Draft draft = ledger.draft();
        for (Disk disk : disksOf(node)) {
            if (reports.stream().noneMatch(report -> report.getId() == disk.getId())) {
                draft.put(disk.toBuilder().setOut(true).build());
            }
        }
    }

    public static int weightOf(long capacityBytes) {
        return Math.clamp(capacityBytes >> 30, 1, Integer.MAX_VALUE);
    }

    private void hearOfWorking(Node node, DiskReport report) {
        Draft draft = ledger.draft();
        long id = report.getId();
        Disk known = draft.disk(id);
        if (known != null && known.getUp() && !known.getNode().equals(node.getName()) && isUp(known.getNode())) {
            return; // A copy of another node's disk. The one that is in use keeps the identity.
        }
        DiskWitness witness = ledger.witnessOf(id);
        boolean reopened = witness.getIncarnation() != node.getIncarnation();
        if (reopened && Chains.isRolledBack(report, witness.getCounter())) {
            Events.DISK.warn("The disk " + report.getPath() + " of " + node.getName()
                    + " has gone back in time, so it is refilled");
            ClusterMap map = draft.map();
            map.groups().values().forEach(group -> draft.put(Chains.distrust(group, map, id)));
        }
        if (reopened || report.getCounter() > witness.getCounter()) {
            ledger.witness(
                    id,
                    DiskWitness.newBuilder()
                            .setIncarnation(node.getIncarnation())
                            .setCounter(Math.max(report.getOpeningCounter(), report.getCounter()))
                            .build());
        }
        // Some file systems' capacity wavers, and every change of weight moves data.
        int weight = known == null || reopened ? weightOf(report.getCapacityBytes()) : known.getWeight();
        draft.put(Disk.newBuilder()
                .setId(id)
                .setNode(node.getName())
                .setWeight(weight)
                .setUp(true)
                .setOut(node.getOut())
                .setShed(known == null ? 0 : known.getShed())
                .setSoleCopies(report.getPoolBytesOrDefault(Pools.withReplicas(1), 0) > 0)
                .build());
    }

    /** Gives up the disks of nodes that are out, and those that have been down for too long on nodes that are up. */
    public void plan(long now) {
        Draft draft = ledger.draft();
        ClusterMap map = draft.topology();
        for (Disk disk : map.disks().values()) {
            Node node = requireNonNull(map.nodeOf(disk.getId()));
            if (node.getOut()) {
                draft.put(disk.toBuilder().setOut(true).build());
            } else if (disk.getUp() || disk.getOut() || !node.getUp()) {
                downSince.remove(disk.getId());
            } else if (now - downSince.computeIfAbsent(disk.getId(), _ -> now)
                    >= patienceWith(node).toNanos()) {
                draft.put(disk.toBuilder().setOut(true).build());
            }
        }
    }

    /** Drops failed disks that no group names any more. One that comes back is taken for new. */
    public void forgetUnused() {
        Draft draft = ledger.draft();
        Set<Long> unused = draft.topology().disks().values().stream()
                .filter(disk -> disk.getOut() && !disk.getUp())
                .map(Disk::getId)
                .collect(toCollection(HashSet::new));
        if (!unused.isEmpty()) {
            draft.map().groups().values().stream()
                    .flatMapToLong(GroupHealth::disks)
                    .forEach(unused::remove);
        }
        unused.forEach(draft::removeDisk);
        downSince.keySet().removeAll(unused);
    }

    /** Every node reports several times a second, so this must not go through all disks. */
    @SuppressWarnings("ReferenceEquality") // A map shares the parts that have not changed with the one before.
    private List<Disk> disksOf(Node node) {
        Map<Long, Disk> disks = ledger.draft().topology().disks();
        if (disks != indexed) {
            indexed = disks;
            byNode = disks.values().stream().collect(groupingBy(Disk::getNode));
        }
        return byNode.getOrDefault(node.getName(), List.of());
    }

    /** After a power cut, every disk of the cluster may be slow to open. */
    private Duration patienceWith(Node node) {
        return nodesOpening.contains(node.getName()) ? gracePeriod : patience;
    }

    private boolean isUp(String node) {
        return requireNonNull(ledger.draft().topology().nodes().get(node)).getUp();
    }
}
