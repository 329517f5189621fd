package io.cairn.manager.map;

import io.cairn.consensus.Transaction;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.MapUpdate;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Pool;
import io.cairn.protocol.wire.Range;
import io.cairn.protocol.wire.Shard;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The next epoch, while it is decided. Putting an entry that is already there changes nothing. */
public final class Draft {
    /** Half of what a transaction may write, which leaves room for the step that passes it. */
    private static final int FULL_BYTES = Transaction.MAX_BYTES / 2;

    private static final int ROW_BYTES = 20;

    private final ClusterMap base;
    private final Delta delta = new Delta();
    private boolean changed;
    private int groupBytes;
    private @Nullable ClusterMap current;
    private @Nullable ClusterMap topology;
    private @Nullable Map<Long, Group> groups;

    public Draft(ClusterMap base) {
        this.base = base;
        this.current = base;
        this.topology = base;
    }

    /** The epoch that the draft will become. */
    public long epoch() {
        return base.epoch() + 1;
    }

    /** The map with the changes so far. After a change this makes a copy, so call it outside loops over groups. */
    public ClusterMap map() {
        if (current == null) {
            ClusterMap rest = topology();
            current = new ClusterMap(
                    epoch(),
                    rest.nodes(),
                    rest.disks(),
                    rest.pools(),
                    groups(),
                    rest.shards(),
                    rest.managers(),
                    rest.revoked());
        }
        return current;
    }

    /** As {@link #map}, but with the groups of the last epoch, so that those are never copied. */
    public ClusterMap topology() {
        if (topology == null) {
            topology = base.with(delta.withoutGroups(base.epoch(), epoch()).build());
        }
        return topology;
    }

    public @Nullable Disk disk(long id) {
        return delta.disks.get(id, base.disks());
    }

    /** Whether further changes to groups should wait for the next epoch. */
    public boolean isFull() {
        return groupBytes >= FULL_BYTES;
    }

    /** A group with the changes so far, and no copying. */
    public @Nullable Group group(long id) {
        return delta.groups.get(id, base.groups());
    }

    public void put(Node node) {
        note(delta.nodes.putIfDifferent(node, base.nodes()));
    }

    public void put(Disk disk) {
        note(delta.disks.putIfDifferent(disk, base.disks()));
    }

    public void put(Pool pool) {
        note(delta.pools.putIfDifferent(pool, base.pools()));
    }

    public void put(Group group) {
        if (delta.groups.putIfDifferent(group, base.groups())) {
            noteGroup(group.getSerializedSize());
        }
    }

    public void put(Shard shard) {
        note(delta.shards.putIfDifferent(shard, base.shards()));
    }

    public void putManagers(List<String> managers) {
        if (!managers.equals(topology().managers())) {
            delta.managers = managers;
            note(true);
        }
    }

    public void revoke(Range credentials) {
        delta.revoked = Ranges.plus(topology().revoked(), credentials);
        note(true);
    }

    public void removeDisk(long id) {
        delta.disks.remove(id);
        note(true);
    }

    public void removeGroup(long id) {
        delta.groups.remove(id);
        noteGroup(0);
    }

    public void removeNode(String name) {
        delta.nodes.remove(name);
        note(true);
    }

    /** Makes this a new epoch even if nothing else changes. */
    public void renew() {
        changed = true;
        current = null;
    }

    public boolean isChanged() {
        return changed;
    }

    MapUpdate update() {
        return delta.toUpdate(base.epoch(), epoch());
    }

    private Map<Long, Group> groups() {
        if (groups == null) {
            groups = base.with(delta.onlyGroups(base.epoch(), epoch())).groups();
        }
        return groups;
    }

    private void noteGroup(int bytes) {
        renew();
        groups = null;
        groupBytes += ROW_BYTES + bytes;
    }

    private void note(boolean change) {
        if (change) {
            renew();
            topology = null;
        }
    }
}
