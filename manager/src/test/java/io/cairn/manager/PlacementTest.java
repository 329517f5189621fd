package io.cairn.manager;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.cairn.manager.chain.GroupHealth;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.ClusterStatus.Health;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Member;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlacementTest {
    @Test
    void groupsSplitAFewAtATimeAndAlwaysCoverEveryHashOnce() {
        FakeCluster cluster = FakeCluster.running(3);
        assertThat(cluster.map().groups()).hasSize(32);
        cluster.epochs.clear();
        grow(cluster, 9);
        cluster.failOver();

        assertThat(cluster.map().groups()).hasSize(9 * 64 / 3);
        assertThat(cluster.status().getHealth()).isEqualTo(Health.OK);
        int before = 32;
        for (ClusterMap map : cluster.epochs) {
            assertThat(map.groups().size() - before).isBetween(0, 4);
            before = map.groups().size();
            assertThat(map.groups().values().stream()
                            .mapToDouble(PlacementTest::shareOf)
                            .sum())
                    .isEqualTo(1);
            assertThat(map.groups().keySet()).noneMatch(group -> map.isSplit(GroupId.decode(group)));
            assertThat(map.groups().values()).noneMatch(group -> GroupHealth.lacksCopies(group, map));
        }
    }

    /** The least is what the new disks must hold for all to hold the same. */
    @ParameterizedTest
    @CsvSource({"3, 4", "3, 6", "6, 12", "12, 14"})
    void growingMovesLittleMoreThanTheLeast(int from, int to) {
        FakeCluster cluster = FakeCluster.running(from);
        cluster.epochs.clear();
        cluster.epochs.add(cluster.map());
        grow(cluster, to);

        double copied = 0;
        for (int i = 1; i < cluster.epochs.size(); i++) {
            ClusterMap earlier = cluster.epochs.get(i - 1);
            for (Group group : cluster.epochs.get(i).groups().values()) {
                List<Long> were = syncing(earlier.groups().getOrDefault(group.getId(), Group.getDefaultInstance()));
                copied += shareOf(group)
                        * syncing(group).stream()
                                .filter(disk -> !were.contains(disk))
                                .count();
            }
        }
        double least = 3.0 * (to - from) / to;
        assertThat(copied / least).isBetween(0.9, 1.1);
    }

    @Test
    void aGroupWithAMemberAwayWaitsWithItsSplit() {
        FakeCluster cluster = FakeCluster.running(3);
        cluster.node("node3").running = false;
        cluster.run(ofSeconds(5));
        grow(cluster, 4);
        assertThat(cluster.map().groups().values())
                .filteredOn(group -> GroupHealth.disks(group).anyMatch(disk -> disk == cluster.node("node3").disk))
                .anyMatch(group -> GroupId.decode(group.getId()).bits() == 5);

        cluster.node("node3").restart();
        cluster.run(ofSeconds(30));
        assertThat(cluster.map().groups()).hasSize(128);
    }

    @Test
    void aDiskThatFillsUpAheadOfTheOthersShedsGroupsAndTakesThemBackWhenItHasRoom() {
        FakeCluster cluster = FakeCluster.running(6);
        FakeNode crowded = cluster.node("node6");
        int before = cluster.groupsWhere("node6", Member.State.SERVING).size();
        for (int second = 0; second < 120; second++) {
            // Each group takes as much as leaves a twentieth of the disk free at first.
            crowded.freeBytes = (100L << 30)
                    - (95L << 30)
                            * cluster.groupsWhere("node6", Member.State.SERVING).size()
                            / before;
            cluster.run(ofSeconds(1));
        }
        assertThat(crowded.freeBytes >> 30).isBetween(30L, 45L);

        crowded.freeBytes = 90L << 30;
        cluster.run(Duration.ofMinutes(2));
        assertThat(cluster.groupsWhere("node6", Member.State.SERVING).size()).isCloseTo(before, within(3));
    }

    @Test
    void disksThatFillUpTogetherShedNothing() {
        FakeCluster cluster = FakeCluster.running(4);
        cluster.nodes.values().forEach(node -> node.freeBytes = 2L << 30);
        long epoch = cluster.map().epoch();
        cluster.run(ofSeconds(30));
        assertThat(cluster.map().epoch()).isEqualTo(epoch);
    }

    private static void grow(FakeCluster cluster, int nodes) {
        IntStream.rangeClosed(cluster.nodes.size() + 1, nodes).forEach(number -> cluster.add("node" + number, "rack1"));
        cluster.run(ofSeconds(30));
    }

    private static List<Long> syncing(Group group) {
        return group.getMembersList().stream()
                .filter(member -> member.getState() == Member.State.SYNCING)
                .map(Member::getDisk)
                .toList();
    }

    private static double shareOf(Group group) {
        return Math.scalb(1.0, -GroupId.decode(group.getId()).bits());
    }
}
