package io.cairn.manager;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.manager.map.Draft;
import io.cairn.manager.placement.Repairs;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.MapUpdate;
import io.cairn.protocol.wire.Member;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Pool;
import org.junit.jupiter.api.Test;

class RepairOrderTest {
    @Test
    void aWaitingClientDoesNotPutAThirdCopyBeforeASecond() {
        MapUpdate.Builder map = MapUpdate.newBuilder()
                .setEpoch(1)
                .addPools(Pool.newBuilder().setId(Defaults.POOL).setReplicas(3));
        for (int disk = 1; disk <= 3; disk++) {
            map.addNodes(Node.newBuilder().setName("node" + disk).setUp(true));
            map.addDisks(Disk.newBuilder()
                    .setId(disk)
                    .setNode("node" + disk)
                    .setWeight(1)
                    .setUp(true));
        }
        Group awaited = between(0, 1, 2);
        map.addGroups(awaited);
        for (int prefix = 1; prefix < 16; prefix++) {
            map.addGroups(between(prefix, 1));
        }
        Repairs repairs = new Repairs(_ -> false);
        repairs.boost(awaited.getId(), 0);
        Draft draft = new Draft(ClusterMap.EMPTY.with(map.build()));

        repairs.plan(draft, 0);

        assertThat(draft.map().groups().values())
                .filteredOn(group ->
                        group.getMembersList().stream().anyMatch(member -> member.getState() == Member.State.SYNCING))
                .hasSize(8)
                .noneMatch(group -> group.getId() == awaited.getId());
    }

    /** A group whose new version is not active yet. */
    private static Group between(int prefix, long... disks) {
        Group.Builder group = Group.newBuilder()
                .setId(new GroupId(Defaults.POOL, 4, prefix).encode())
                .setVersion(2)
                .setActiveVersion(1);
        for (long disk : disks) {
            group.addActiveDisks(disk)
                    .addMembers(Member.newBuilder().setDisk(disk).setState(Member.State.SERVING));
        }
        return group.build();
    }
}
