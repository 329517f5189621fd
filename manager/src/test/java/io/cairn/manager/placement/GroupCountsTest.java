package io.cairn.manager.placement;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.manager.map.Draft;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.map.Pools;
import io.cairn.protocol.wire.Disk;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Member;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Pool;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class GroupCountsTest {
    @Test
    void aLowerHalfKeepsItsParentsDrawAndEveryOtherGroupHasItsOwn() {
        List<GroupId> groups = GroupCounts.groups(1, 200);
        assertThat(groups.stream().map(GroupId::draw)).doesNotHaveDuplicates();
        assertThat(groups).allMatch(group -> group.halves().getFirst().draw() == group.draw());
    }

    @Test
    void theMapOfTenThousandDisksWithThreePoolsFitsInOneMessage() {
        Random random = new Random(1);
        Draft draft = new Draft(ClusterMap.EMPTY);
        for (int disk = 0; disk < 10_000; disk++) {
            String name = "storage-node-" + disk / 10;
            draft.put(Node.newBuilder()
                    .setName(name)
                    .setHost("192.168.100.200")
                    .setRack("rack-12")
                    .setIncarnation(-1)
                    .build());
            draft.put(Disk.newBuilder()
                    .setId(disk)
                    .setNode(name)
                    .setWeight(16_000)
                    .setUp(true)
                    .build());
        }
        for (int replicas : List.of(3, 2, 1)) {
            Pool pool = Pool.newBuilder()
                    .setId(Pools.withReplicas(replicas))
                    .setReplicas(replicas)
                    .build();
            List<GroupId> groups = GroupCounts.groups(pool.getId(), new GroupCounts(draft.map()).target(pool));
            draft.put(pool);
            for (GroupId id : groups) {
                Group.Builder group =
                        Group.newBuilder().setId(id.encode()).setVersion(1000).setActiveVersion(1000);
                random.longs(replicas)
                        .forEach(disk -> group.addActiveDisks(disk)
                                .addMembers(Member.newBuilder()
                                        .setDisk(disk)
                                        .setState(Member.State.SERVING)
                                        .setIncarnation(random.nextLong())));
                draft.put(group.build());
            }
        }
        assertThat(draft.map().groups()).hasSizeGreaterThan(100_000);
        assertThat(draft.map().whole().getSerializedSize()).isLessThan(16 << 20);
    }
}
