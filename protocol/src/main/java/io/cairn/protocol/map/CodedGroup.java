package io.cairn.protocol.map;

import io.cairn.protocol.layout.Code;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Member;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The placement groups that hold the shards of the same objects: one for each position of a code, with the same hashes.
 * They are made together and split together.
 */
public record CodedGroup(Code code, List<Group> positions) {
    /** Of a coded object or one of its shards. Null if the map does not have the code's pools yet. */
    public static @Nullable CodedGroup of(ClusterMap map, ObjectId object) {
        Group first = map.groupOf(Code.of(object.pool()).shard(object, 0));
        return first == null ? null : of(map, GroupId.decode(first.getId()));
    }

    /** Of a group of the map that {@linkplain #holdsShards holds shards}. */
    public static CodedGroup of(ClusterMap map, GroupId id) {
        Code code = Code.of(id.pool());
        return new CodedGroup(
                code,
                IntStream.range(0, code.width())
                        .mapToObj(position -> new GroupId(code.poolAt(position), id.bits(), id.prefix()))
                        .map(sibling -> Objects.requireNonNull(map.groups().get(sibling.encode())))
                        .toList());
    }

    public static List<CodedGroup> all(ClusterMap map) {
        return map.groups().values().stream()
                .filter(group -> holdsShards(group) && positionOf(group) == 0)
                .map(group -> of(map, GroupId.decode(group.getId())))
                .toList();
    }

    public static boolean holdsShards(Group group) {
        return Code.isShard(GroupId.decode(group.getId()).pool());
    }

    public static int positionOf(Group group) {
        return Code.positionOf(GroupId.decode(group.getId()).pool());
    }

    /** Whether a position is served, by a disk that has all its shards. */
    public static boolean isWhole(Group group) {
        return !group.getRebuilding()
                && group.getMembersList().stream()
                        .anyMatch(member -> member.getState() == Member.State.SERVING
                                && group.getActiveDisksList().contains(member.getDisk()));
    }

    /** How many more positions can go before objects cannot be read. Negative if that has happened. */
    public int margin() {
        return (int) positions.stream().filter(CodedGroup::isWhole).count() - code.data();
    }

    /** Whether too few whole positions are left, even with the disks that are down but have not been given up. */
    public boolean isLost(ClusterMap map) {
        return positions.stream()
                        .filter(group -> !group.getRebuilding() && !map.isLost(group))
                        .count()
                < code.data();
    }
}
