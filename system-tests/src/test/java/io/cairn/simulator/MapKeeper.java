package io.cairn.simulator;

import io.cairn.manager.chain.Chains;
import io.cairn.manager.chain.GroupHealth;
import io.cairn.manager.chain.Suspicions;
import io.cairn.protocol.layout.StableHash;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.map.Restores;
import io.cairn.protocol.wire.ChainEvent;
import io.cairn.protocol.wire.ChainReport;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.DiskReport;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.MapUpdate;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Pool;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** The least manager that there can be: it keeps a map in memory and applies the real rules to it. */
final class MapKeeper {
    static final int POOL = 1;

    private final int replicas;
    private final Suspicions suspicions = new Suspicions();
    private final Map<Long, Long> witnessed = new HashMap<>();
    private final Set<String> silent = new HashSet<>();
    private final Consumer<ClusterMap> onChange;
    private ClusterMap map;
    private Set<String> shunned = Set.of();
    private long salt;

    boolean mayCopy = true;

    MapKeeper(int replicas, int groupBits, Consumer<ClusterMap> onChange) {
        this.replicas = replicas;
        this.onChange = onChange;
        MapUpdate.Builder first = MapUpdate.newBuilder()
                .setEpoch(1)
                .addPools(Pool.newBuilder().setId(POOL).setReplicas(replicas));
        for (int prefix = 0; prefix < 1 << groupBits; prefix++) {
            first.addGroups(Chains.create(new GroupId(POOL, groupBits, prefix)));
        }
        map = ClusterMap.EMPTY.with(first.build());
    }

    ClusterMap map() {
        return map;
    }

    /** Takes in a new process, and says whether a disk was rolled back. Groups follow at the next {@link #settle}. */
    boolean register(Node node, List<DiskReport> disks) {
        MapUpdate.Builder update =
                MapUpdate.newBuilder().addNodes(node.toBuilder().setUp(true));
        for (Disk old : map.disks().values()) {
            if (old.getNode().equals(node.getName()) && disks.stream().noneMatch(d -> d.getId() == old.getId())) {
                update.addDisks(old.toBuilder().setUp(false).setOut(true));
            }
        }
        disks.forEach(disk -> update.addDisks(
                Disk.newBuilder().setId(disk.getId()).setNode(node.getName()).setUp(true)));
        boolean rolledBack = false;
        Map<Long, Group> groups = new LinkedHashMap<>(map.groups());
        for (DiskReport disk : disks) {
            if (Chains.isRolledBack(disk, witnessed(disk.getId()))) {
                rolledBack = true;
                groups.replaceAll((_, group) -> Chains.distrust(group, map, disk.getId()));
            }
            witnessed.put(disk.getId(), disk.getOpeningCounter());
        }
        silent.remove(node.getName());
        publish(update.addAllGroups(groups.values()));
        return rolledBack;
    }

    long witnessed(long disk) {
        return witnessed.getOrDefault(disk, 0L);
    }

    void forgetCounter(long disk) {
        witnessed.remove(disk);
    }

    void hear(ChainReport report, long now) {
        Node node = map.nodes().get(report.getNode());
        if (node == null || node.getIncarnation() != report.getIncarnation()) {
            return;
        }
        long before = map.epoch();
        for (DiskReport disk : report.getDisksList()) {
            witnessed.merge(disk.getId(), disk.getCounter(), Math::max);
            Disk known = map.disks().get(disk.getId());
            if (known.getUp() != disk.getUp()) {
                publish(MapUpdate.newBuilder().addDisks(known.toBuilder().setUp(disk.getUp())));
            }
        }
        for (ChainEvent event : report.getEventsList()) {
            Group group = map.groups().get(event.getGroup());
            if (group == null) {
                continue;
            }
            Group changed = Chains.after(event, report, group, map);
            if (!changed.equals(group)) {
                publish(MapUpdate.newBuilder().addGroups(changed));
            }
        }
        suspicions.hear(report, now);
        Set<String> earlier = shunned;
        shunned = suspicions.shunned(map, now);
        if (silent.remove(node.getName()) || !shunned.equals(earlier) || map.epoch() != before) {
            settle();
        }
    }

    /** Keeps a node down until it is heard again. */
    void declareSilent(String node) {
        if (silent.add(node)) {
            settle();
        }
    }

    void setOut(long disk, boolean out) {
        publish(MapUpdate.newBuilder()
                .addDisks(map.disks().get(disk).toBuilder().setOut(out)));
        settle();
    }

    /** Gives the groups other wanted disks, in another order. */
    void reshuffle(long newSalt) {
        salt = newSalt;
        settle();
    }

    /** At any moment, though the real manager waits until the group is well. */
    void split(Group group) {
        publish(MapUpdate.newBuilder().addRemovedGroups(group.getId()).addAllGroups(Chains.split(group)));
        settle();
    }

    /** As a restore does that has only a group from the backup, and none of the disks that hold it. */
    void restoreWithoutDisks(Group backedUp) {
        publish(MapUpdate.newBuilder()
                .addAllRemovedGroups(map.groups().keySet())
                .addGroups(backedUp.toBuilder()
                        .setVersion(Restores.rangeAfter(backedUp.getVersion()))
                        .clearMembers()
                        .clearActiveDisks()));
        settle();
    }

    void acceptLoss() {
        MapUpdate.Builder update = MapUpdate.newBuilder();
        map.groups().values().forEach(group -> update.addGroups(Chains.acceptLoss(group, map)));
        publish(update);
        settle();
    }

    void raiseEpoch() {
        publish(MapUpdate.newBuilder());
    }

    void settle() {
        for (Node node : map.nodes().values()) {
            boolean up = !silent.contains(node.getName()) && !shunned.contains(node.getName());
            if (up != node.getUp()) {
                publish(MapUpdate.newBuilder().addNodes(node.toBuilder().setUp(up)));
            }
        }
        MapUpdate.Builder update = MapUpdate.newBuilder();
        for (Group group : map.groups().values()) {
            Group next = Chains.next(group, map, wanted(group), _ -> mayCopy);
            if (!next.equals(group)) {
                update.addGroups(next);
            }
        }
        if (update.getGroupsCount() > 0) {
            publish(update);
        }
    }

    /** Whether every group is active on just the disks that it should have. */
    boolean isSettled() {
        return map.groups().values().stream()
                .allMatch(group -> GroupHealth.isWritable(group)
                        && group.getActiveDisksList().containsAll(wanted(group))
                        && group.getMembersCount() == group.getActiveDisksCount()
                        && group.getMembersCount() <= replicas);
    }

    private List<Long> wanted(Group group) {
        Set<String> hosts = new HashSet<>();
        long draw = GroupId.decode(group.getId()).draw() + salt;
        return map.disks().values().stream()
                .filter(disk -> !disk.getOut())
                .sorted(Comparator.comparingLong(disk -> StableHash.of(draw, disk.getId())))
                .filter(disk -> hosts.add(disk.getNode()))
                .limit(replicas)
                .map(Disk::getId)
                .toList();
    }

    private void publish(MapUpdate.Builder update) {
        map = map.with(
                update.setBaseEpoch(map.epoch()).setEpoch(map.epoch() + 1).build());
        onChange.accept(map);
    }
}
