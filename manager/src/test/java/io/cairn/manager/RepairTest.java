package io.cairn.manager;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.manager.chain.GroupHealth;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.ClusterStatus.Health;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Member;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RepairTest {
    private final FakeCluster cluster = FakeCluster.running(5);

    @Test
    void aNodeIsReplacedOnlyAfterTheGracePeriod() {
        cluster.node("node5").running = false;
        cluster.run(FakeCluster.GRACE);
        assertThat(cluster.status().getDegradedGroups()).isPositive();
        assertThat(cluster.status().getRepairingGroups()).isZero();

        cluster.run(ofSeconds(15));
        assertThat(cluster.entry("node5").getOut()).isTrue();
        assertThat(cluster.status().getDegradedGroups()).isZero();

        cluster.node("node5").restart();
        cluster.run(ofSeconds(15));
        assertThat(cluster.groupsWhere("node5", Member.State.SERVING)).isNotEmpty();
        assertThat(cluster.status().getHealth()).isEqualTo(Health.OK);
    }

    @Test
    void groupsWithOneCopyAreRepairedFirstAndEachDiskTakesInAFewAtATime() {
        loseTwoNodes();
        assertThat(oneCopyGroups()).isNotEmpty();
        cluster.epochs.clear();
        cluster.finishesCopies = true;
        ClusterMap start = cluster.map();
        cluster.run(ofSeconds(20));

        assertThat(cluster.status().getDegradedGroups()).isZero();
        cluster.epochs.addFirst(start);
        for (ClusterMap map : cluster.epochs) {
            Map<Long, Long> copiesByDisk = map.groups().values().stream()
                    .flatMap(RepairTest::syncing)
                    .collect(groupingBy(Member::getDisk, counting()));
            assertThat(copiesByDisk.values()).allMatch(copies -> copies <= 4);
            if (map.groups().values().stream().anyMatch(RepairTest::waitsWithOneCopy)) {
                assertThat(map.groups().values())
                        .filteredOn(group -> syncing(group).findAny().isPresent())
                        .allMatch(Group::getReadOnly);
            }
        }
    }

    @Test
    void aGroupThatAClientWaitsForJumpsTheQueue() {
        FakeCluster small = FakeCluster.running(3);
        small.finishesCopies = false;
        for (String name : List.of("node2", "node3")) {
            small.node(name).wipeDisk();
            small.node(name).restart();
        }
        small.run(ofSeconds(1));
        long last = small.map().groups().values().stream()
                .filter(RepairTest::waitsWithOneCopy)
                .toList()
                .getLast()
                .getId();

        small.node("node1").awaited.add(last);
        small.finishesCopies = true;
        small.run(ofMillis(250));

        assertThat(syncing(small.map().groups().get(last))).hasSize(1);
        assertThat(small.map().groups().values()).anyMatch(RepairTest::waitsWithOneCopy);
    }

    private void loseTwoNodes() {
        cluster.finishesCopies = false;
        cluster.node("node4").running = false;
        cluster.node("node5").running = false;
        cluster.run(FakeCluster.GRACE.plusSeconds(5));
    }

    private List<Group> oneCopyGroups() {
        return cluster.map().groups().values().stream()
                .filter(group -> GroupHealth.copies(group) == 1)
                .toList();
    }

    private static boolean waitsWithOneCopy(Group group) {
        return group.getReadOnly() && syncing(group).findAny().isEmpty();
    }

    private static Stream<Member> syncing(Group group) {
        return group.getMembersList().stream().filter(member -> member.getState() == Member.State.SYNCING);
    }
}
