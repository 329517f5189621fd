package io.cairn.manager.map;

import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.MapUpdate;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Pool;
import io.cairn.protocol.wire.Shard;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The next epoch, while it is decided. Putting an entry that is already there changes nothing. */
public final class Draft {
    private final ClusterMap base;
    private final Delta delta = new Delta();
    private boolean changed;
    private @Nullable ClusterMap current;

    public Draft(ClusterMap base) {
        this.base = base;
        this.current = base;
    }

    /** The epoch that the draft will become. */
    public long epoch() {
        return base.epoch() + 1;
    }

    /** The map with the changes so far. After a change this makes a copy, so call it outside loops over groups. */
    public ClusterMap map() {
        if (current == null) {
            current = base.with(update());
        }
        return current;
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
        note(delta.groups.putIfDifferent(group, base.groups()));
    }

    public void put(Shard shard) {
        note(delta.shards.putIfDifferent(shard, base.shards()));
    }

    public void putManagers(List<String> managers) {
        if (!managers.equals(map().managers())) {
            delta.managers = managers;
            note(true);
        }
    }

    public void removeDisk(long id) {
        delta.disks.remove(id);
        note(true);
    }

    /** Makes this a new epoch even if nothing else changes. */
    public void renew() {
        note(true);
    }

    public boolean isChanged() {
        return changed;
    }

    MapUpdate update() {
        return delta.toUpdate(base.epoch(), epoch());
    }

    private void note(boolean change) {
        if (change) {
            changed = true;
            current = null;
        }
    }
}
