package io.cairn.manager.map;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.MapUpdate;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class MapFeedTest {
    @Test
    void whoeverIsBehindReachesTheSameMapByADeltaOrElseWhole() {
        long seed = Long.getLong("seed", 1);
        Random random = new Random(seed);
        MapFeed feed = new MapFeed();
        List<ClusterMap> past = new ArrayList<>(List.of(ClusterMap.EMPTY));
        for (int step = 0; step < 2 * MapFeed.HISTORY; step++) {
            Draft draft = new Draft(feed.map());
            for (int change = random.nextInt(4); change > 0; change--) {
                long id = random.nextInt(10);
                switch (random.nextInt(3)) {
                    case 0 -> draft.removeDisk(id);
                    case 1 ->
                        draft.put(Disk.newBuilder()
                                .setId(id)
                                .setWeight(random.nextInt(3))
                                .build());
                    default -> draft.putManagers(List.of("node" + id));
                }
            }
            feed.apply(draft.update());
            past.add(feed.map());
        }

        for (ClusterMap old : past) {
            MapUpdate update = feed.since(old.epoch());
            boolean inHistory = feed.map().epoch() - old.epoch() <= MapFeed.HISTORY;
            assertThat(old.with(update)).as("seed %d", seed).isEqualTo(feed.map());
            assertThat(update.getBaseEpoch()).as("seed %d", seed).isEqualTo(inHistory ? old.epoch() : 0);
        }
    }
}
