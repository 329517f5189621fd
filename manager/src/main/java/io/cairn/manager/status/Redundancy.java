package io.cairn.manager.status;

import io.cairn.manager.chain.GroupHealth;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.GroupId;
import java.util.Map;
import java.util.stream.Collectors;

/** How much of the used space is there only so that nothing is lost. */
final class Redundancy {
    private Redundancy() {}

    static long of(ClusterMap map, Map<Integer, Long> bytesByPool) {
        Map<Integer, Double> copies = map.groups().values().stream()
                .collect(Collectors.groupingBy(
                        group -> GroupId.decode(group.getId()).pool(), Collectors.averagingInt(GroupHealth::copies)));
        return bytesByPool.entrySet().stream()
                .mapToLong(pool ->
                        Math.round(pool.getValue() * share(pool.getKey(), copies.getOrDefault(pool.getKey(), 1.0))))
                .sum();
    }

    private static double share(int pool, double copies) {
        if (Code.isShard(pool)) {
            return Code.positionOf(pool) < Code.of(pool).data() ? 0 : 1;
        }
        return 1 - 1 / Math.max(1, copies);
    }
}
