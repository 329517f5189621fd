package io.cairn.manager.map;

import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.MapUpdate;
import java.util.ArrayDeque;
import java.util.Deque;

/** A copy of the map that hands out what each caller lacks. One thread updates it; any may read {@link #map}. */
public final class MapFeed {
    static final int HISTORY = 128;

    private final Deque<MapUpdate> history = new ArrayDeque<>();
    private volatile ClusterMap map = ClusterMap.EMPTY;

    public ClusterMap map() {
        return map;
    }

    /** Returns whether the update moved the map on. */
    public boolean apply(MapUpdate update) {
        ClusterMap next = map.with(update);
        if (next.epoch() == map.epoch()) {
            return false;
        }
        if (update.getBaseEpoch() == 0) {
            history.clear();
        } else {
            history.addLast(update);
        }
        if (history.size() > HISTORY) {
            history.removeFirst();
        }
        map = next;
        return true;
    }

    /** What has changed after an epoch, or the whole map if the history does not reach back to it. */
    public MapUpdate since(long epoch) {
        if (epoch >= map.epoch()) {
            return MapUpdate.newBuilder()
                    .setEpoch(map.epoch())
                    .setBaseEpoch(map.epoch())
                    .build();
        }
        if (history.isEmpty() || history.getFirst().getBaseEpoch() > epoch) {
            return map.whole();
        }
        Delta delta = new Delta();
        history.stream().filter(update -> update.getEpoch() > epoch).forEach(delta::add);
        return delta.toUpdate(epoch, map.epoch());
    }
}
