package io.cairn.simulator;

import io.cairn.storage.chain.Sizes;
import java.time.Duration;
import java.util.List;

/**
 * The shape of one simulated cluster.
 *
 * @param silence how long the manager waits for a node's report before it takes the node out
 */
record Settings(
        int nodes, int disksPerNode, int replicas, int groupBits, Sizes sizes, long silence, Sabotage sabotage) {
    static Settings plain(int nodes, Sizes sizes) {
        return new Settings(nodes, 1, 3, 0, sizes, 3 * Timeline.SECOND, Sabotage.NONE);
    }

    /** Small sizes make short runs cross the borders of windows, pages and logs. */
    static Settings draw(Timeline time, Sabotage sabotage) {
        int window = time.anyOf(List.of(1, 3, 8));
        Sizes sizes = new Sizes(
                window,
                time.anyOf(List.of(8 << 10, 1 << 20)),
                window * time.anyOf(List.of(1, 3, 30)),
                time.anyOf(List.of(1, 2, 50)),
                time.anyOf(List.of(4 << 10, 8 << 10, 1 << 20)),
                time.chance(0.15) ? Duration.ofSeconds(2) : Duration.ofHours(1));
        return new Settings(
                time.anyOf(List.of(2, 3, 3, 3, 4, 4, 5)),
                time.chance(0.15) ? 2 : 1,
                time.anyOf(List.of(1, 2, 2, 3, 3, 3, 3, 3)),
                time.anyOf(List.of(0, 0, 1)),
                sizes,
                time.anyOf(List.of(400L, 1000L, 3000L)) * Timeline.MILLI,
                sabotage);
    }
}
