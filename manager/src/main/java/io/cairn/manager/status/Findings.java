package io.cairn.manager.status;

import static java.util.stream.Collectors.averagingInt;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.cairn.manager.chain.GroupHealth;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.CodedGroup;
import io.cairn.protocol.map.GroupId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * All that a status needs to know of the placement groups. It takes a look at each, and holds for a whole epoch.
 *
 * @param copies the mean number that each pool's groups have
 */
record Findings(
        long epoch,
        Census census,
        Map<Code, List<CodedGroup>> coded,
        List<String> riskyRacks,
        Map<Integer, Double> copies) {

    static Findings of(ClusterMap map) {
        List<CodedGroup> coded = CodedGroup.all(map);
        return new Findings(
                map.epoch(),
                Census.of(map),
                coded.stream().collect(groupingBy(CodedGroup::code, LinkedHashMap::new, toList())),
                RackRisks.of(map, coded),
                map.groups().values().stream()
                        .collect(groupingBy(
                                group -> GroupId.decode(group.getId()).pool(), averagingInt(GroupHealth::copies))));
    }

    /** How much of the used space is there only so that nothing is lost. */
    long redundantBytes(Map<Integer, Long> bytesByPool) {
        return bytesByPool.entrySet().stream()
                .mapToLong(pool -> Math.round(pool.getValue() * redundantShare(pool.getKey())))
                .sum();
    }

    private double redundantShare(int pool) {
        if (Code.isShard(pool)) {
            return Code.positionOf(pool) < Code.of(pool).data() ? 0 : 1;
        }
        return 1 - 1 / Math.max(1, copies.getOrDefault(pool, 1.0));
    }
}
