package io.cairn.manager.status;

import static java.util.Objects.requireNonNull;

import io.cairn.manager.member.Seats;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.CodedGroup;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Member;
import io.cairn.protocol.wire.Node;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Finds the racks that a cluster of several could not go on without. */
final class RackRisks {
    private RackRisks() {}

    /** Those that leave a Raft group no majority, data of three copies only one, or coded data too few shards. Sets of fewer do not count. */
    static List<String> of(ClusterMap map, List<CodedGroup> coded) {
        if (map.nodes().values().stream().map(Node::getRack).distinct().count() < 2) {
            return List.of();
        }
        Stream<String> ofCopies = Stream.concat(raftGroups(map), chains(map))
                .filter(racks -> racks.size() >= Defaults.REPLICAS)
                .mapMulti(RackRisks::findCrowded);
        return Stream.concat(ofCopies, coded.stream().flatMap(group -> ofShards(group, map)))
                .distinct()
                .sorted()
                .toList();
    }

    private static Stream<String> ofShards(CodedGroup coded, ClusterMap map) {
        List<String> racks = coded.positions().stream()
                .flatMap(group -> group.getActiveDisksList().stream().limit(1))
                .map(disk -> requireNonNull(map.nodeOf(disk)).getRack())
                .toList();
        return racks.stream()
                .filter(rack ->
                        Collections.frequency(racks, rack) > coded.code().parity());
    }

    private static void findCrowded(List<String> racks, Consumer<String> found) {
        for (String rack : racks) {
            if (2 * Collections.frequency(racks, rack) >= racks.size()) {
                found.accept(rack);
            }
        }
    }

    /** As the racks of their members, like {@link #chains}. */
    private static Stream<List<String>> raftGroups(ClusterMap map) {
        return Stream.concat(Stream.of(Seats.MANAGER), map.shards().keySet().stream())
                .map(group -> Seats.holders(map.nodes().values(), group).stream()
                        .map(Node::getRack)
                        .toList());
    }

    private static Stream<List<String>> chains(ClusterMap map) {
        return map.groups().values().stream()
                .filter(group -> GroupId.decode(group.getId()).pool() == Defaults.POOL)
                .map(group -> servingRacks(group, map));
    }

    private static List<String> servingRacks(Group group, ClusterMap map) {
        List<String> racks = new ArrayList<>();
        for (Member member : group.getMembersList()) {
            if (member.getState() == Member.State.SERVING) {
                racks.add(requireNonNull(map.nodeOf(member.getDisk())).getRack());
            }
        }
        return racks;
    }
}
