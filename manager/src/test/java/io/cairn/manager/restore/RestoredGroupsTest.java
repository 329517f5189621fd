package io.cairn.manager.restore;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.CodedGroup;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.DiskInventory;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Inventory;
import io.cairn.protocol.wire.LogPosition;
import io.cairn.protocol.wire.MapUpdate;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.ReplicaState;
import io.cairn.protocol.wire.Roster;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RestoredGroupsTest {
    private static final long EPOCH = 1L << 40;
    private static final GroupId WHOLE = new GroupId(1, 0, 0);
    private static final GroupId LOWER = WHOLE.halves().getFirst();
    private static final GroupId UPPER = WHOLE.halves().getLast();

    private final Map<Long, DiskInventory.Builder> disks = new TreeMap<>();
    private final ClusterMap backup = ClusterMap.EMPTY.with(MapUpdate.newBuilder()
            .setEpoch(50)
            .addGroups(
                    Group.newBuilder().setId(WHOLE.encode()).setActiveVersion(5).addAllActiveDisks(List.of(1L, 2L, 3L)))
            .build());

    @Test
    void aGroupThatHasMovedIsTrustedWhereItIsNow() {
        hold(1, WHOLE, 5, 100);
        hold(4, WHOLE, 9, 200);
        hold(5, WHOLE, 9, 201);

        Group group = restored().get(WHOLE);

        assertThat(group.getActiveDisksList()).containsExactlyInAnyOrder(4L, 5L);
        assertThat(group.getActiveVersion()).isEqualTo(9);
        assertThat(group.getVersion()).isEqualTo(EPOCH);
    }

    @Test
    void aDiskThatLeftAfterTheLastMutationIsTrustedToo() {
        hold(1, WHOLE, 5, 100);
        hold(2, WHOLE, 6, 100);
        hold(3, WHOLE, 5, 99);

        assertThat(restored().get(WHOLE).getActiveDisksList()).containsExactly(1L, 2L);
    }

    @Test
    void aSplitIsTakenFromAnyDiskThatHasSeenIt() {
        hold(1, WHOLE, 5, 100);
        hold(2, LOWER, 7, 120);

        Map<GroupId, Group> groups = restored();

        assertThat(groups).containsOnlyKeys(LOWER, UPPER);
        assertThat(groups.get(LOWER).getActiveDisksList()).containsExactly(2L);
        assertThat(groups.get(UPPER).getActiveDisksList()).containsExactly(1L);
    }

    @Test
    void aGroupIsLostIfItsCopiesAreOlderThanTheBackupOrUnfinished() {
        hold(1, LOWER, 4, 90);
        hold(2, UPPER, 5, 100);
        disks.get(2L).putGroups(UPPER.encode(), state(5, 100).setPartial(true).build());

        assertThat(restored().values()).hasSize(2).allMatch(backup::isLost);
    }

    @Test
    void aPoolThatTheBackupLacksIsCoveredWhole() {
        hold(1, WHOLE, 5, 100);
        hold(1, new GroupId(102, 1, 1), 2, 3);

        Map<GroupId, Group> groups = restored();

        assertThat(groups.get(new GroupId(102, 1, 1)).getActiveDisksList()).containsExactly(1L);
        assertThat(groups.get(new GroupId(102, 1, 0)).getActiveVersion()).isZero();
    }

    @Test
    void aCodesPositionsGetTheSameGroupsThoughTheDisksOfSomeAreMissing() {
        Code code = new Code(2, 1);
        new GroupId(code.poolAt(0), 0, 0).halves().forEach(half -> hold(1, half, 7, 100));
        hold(2, new GroupId(code.poolAt(1), 0, 0), 5, 90);

        ClusterMap map = ClusterMap.EMPTY.with(MapUpdate.newBuilder()
                .setEpoch(EPOCH)
                .addAllGroups(restored().values())
                .build());

        assertThat(CodedGroup.all(map)).hasSize(2).allSatisfy(coded -> {
            assertThat(coded.positions().get(1).getActiveDisksList()).containsExactly(2L);
            assertThat(coded.positions()).extracting(Group::getRebuilding).containsExactly(false, false, true);
        });
    }

    @Test
    void aRebuildGoesOnIfTheNewestRosterKnowsOfItThoughTheGroupHasSplit() throws CairnException {
        Code code = new Code(2, 1);
        IntStream.range(0, 3)
                .forEach(position -> new GroupId(code.poolAt(position), 0, 0)
                        .halves()
                        .forEach(half -> hold(position + 1, half, 7, 100)));
        Inventory.Builder newer = Inventory.newBuilder()
                .setNode(Node.newBuilder().setName("node1"))
                .setRoster(Roster.newBuilder()
                        .setEpoch(backup.epoch() + 9)
                        .addRebuilding(new GroupId(code.poolAt(1), 0, 0).encode()));
        disks.values().forEach(newer::addDisks);
        Inventory older = Inventory.newBuilder()
                .setNode(Node.newBuilder().setName("node2"))
                .setRoster(Roster.newBuilder()
                        .setEpoch(backup.epoch() + 1)
                        .addRebuilding(new GroupId(code.poolAt(2), 0, 0).encode()))
                .build();

        ClusterMap map = new ManagerRestoration(backup, List.of(newer.build(), older), "node1").map();

        assertThat(CodedGroup.all(map))
                .hasSize(2)
                .allSatisfy(coded -> assertThat(coded.positions())
                        .extracting(Group::getRebuilding)
                        .containsExactly(false, true, false));
    }

    @Test
    void theTrustedCopyWithTheLongestLogComesFirst() {
        hold(1, WHOLE, 5, 100);
        hold(2, WHOLE, 5, 101);

        assertThat(restored().get(WHOLE).getActiveDisksList()).containsExactly(2L, 1L);
    }

    @Test
    void aSecondRestoreFromTheSameBackupTakesAnotherRange() throws CairnException {
        hold(1, WHOLE, EPOCH + 3, 100);
        Inventory wiped = Inventory.newBuilder()
                .setNode(Node.newBuilder().setName("node1"))
                .addDisks(disks.get(1L))
                .build();

        assertThat(new ManagerRestoration(backup, List.of(wiped), "node1").map().epoch())
                .isEqualTo(2 * EPOCH);
    }

    private void hold(long disk, GroupId group, long adopted, long sequence) {
        disks.computeIfAbsent(disk, _ -> DiskInventory.newBuilder().setId(disk))
                .putGroups(group.encode(), state(adopted, sequence).build());
    }

    private static ReplicaState.Builder state(long adopted, long sequence) {
        return ReplicaState.newBuilder()
                .setAdoptedVersion(adopted)
                .setPosition(LogPosition.newBuilder().setVersion(1).setSequence(sequence));
    }

    private Map<GroupId, Group> restored() {
        List<DiskInventory> all =
                disks.values().stream().map(DiskInventory.Builder::build).toList();
        return RestoredGroups.of(backup, all, List.of(), EPOCH).stream()
                .collect(Collectors.toMap(group -> GroupId.decode(group.getId()), group -> group));
    }
}
