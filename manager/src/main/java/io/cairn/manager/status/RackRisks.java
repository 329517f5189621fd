package io.cairn.manager.status;

import static java.util.Objects.requireNonNull;

import io.cairn.manager.member.Seats;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.CodedGroup;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.Member;
import io.cairn.protocol.wire.Node;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** Finds the racks that a cluster of several could not go on without. */
final class RackRisks {
    private RackRisks() {}

    /** Those that leave a Raft group no majority, data of three copies only one, or coded data too few shards. Sets of fewer do not count. */
    static List<String> of(ClusterMap map) {
        if (map.nodes().values().stream().map(Node::getRack).distinct().count() < 2) {
            return List.of();
        }
        Stream<String> ofCopies = Stream.concat(raftGroups(map), chains(map))
                .filter(nodes -> nodes.size() >= Defaults.REPLICAS)
                .flatMap(nodes -> nodes.stream().map(Node::getRack).filter(rack -> holdsMost(rack, nodes)));
        return Stream.concat(ofCopies, CodedGroup.all(map).stream().flatMap(coded -> ofShards(coded, map)))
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

    private static boolean holdsMost(String rack, List<Node> nodes) {
        return 2 * nodes.stream().filter(node -> node.getRack().equals(rack)).count() >= nodes.size();
    }

    private static Stream<List<Node>> raftGroups(ClusterMap map) {
        return Stream.concat(Stream.of(Seats.MANAGER), map.shards().keySet().stream())
                .map(group -> Seats.holders(map.nodes().values(), group));
    }

    private static Stream<List<Node>> chains(ClusterMap map) {
        return map.groups().values().stream()
                .filter(group -> GroupId.decode(group.getId()).pool() == Defaults.POOL)
                .map(group -> group.getMembersList().stream()
                        .filter(member -> member.getState() == Member.State.SERVING)
                        .map(member -> requireNonNull(map.nodeOf(member.getDisk())))
                        .toList());
    }
}
