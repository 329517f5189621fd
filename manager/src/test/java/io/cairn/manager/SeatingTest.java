package io.cairn.manager;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.manager.member.Seats;
import io.cairn.protocol.wire.ClusterStatus.Health;
import io.cairn.protocol.wire.Role;
import io.cairn.protocol.wire.Seat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SeatingTest {
    @Test
    void groupsGrowToThreeMembersAsNodesJoin() {
        FakeCluster cluster = FakeCluster.running(1);
        Stream.of("node2", "node3", "node4").forEach(name -> cluster.add(name, "rack1"));
        cluster.run(ofSeconds(20));

        assertThat(cluster.map().managers()).hasSize(3);
        assertThat(cluster.map().shards().get(1).getMembersList()).hasSize(3);
        assertThat(cluster.status().getHealth()).isEqualTo(Health.OK);
    }

    @Test
    void aLoneMemberTakesNoSecondUntilAThirdCanFollow() {
        FakeCluster cluster = FakeCluster.running(1);
        cluster.add("node2", "rack1");
        cluster.run(ofSeconds(20));

        assertThat(cluster.map().managers()).containsExactly("node1");
        assertThat(cluster.status().getProblemsList())
                .anyMatch(line -> line.startsWith("Only node1 holds the manager"));
    }

    @Test
    void seatsGoOnlyToNodesWithTheRoleAndHealthWaitsForThem() {
        FakeCluster cluster = FakeCluster.running(1);
        cluster.add("node2", "rack1").roles = List.of(Role.METADATA, Role.STORAGE);
        cluster.add("node3", "rack1").roles = List.of(Role.METADATA, Role.STORAGE);
        cluster.run(ofSeconds(20));
        assertThat(cluster.map().managers()).containsExactly("node1");
        assertThat(cluster.status().getHealth()).isEqualTo(Health.DEGRADED);

        cluster.add("node4", "rack1").roles = List.of(Role.MANAGER, Role.STORAGE);
        cluster.add("node5", "rack1").roles = List.of(Role.MANAGER, Role.STORAGE);
        cluster.run(ofSeconds(20));

        assertThat(cluster.map().managers()).containsExactly("node1", "node4", "node5");
        assertThat(cluster.map().shards().get(1).getMembersList()).containsExactly("node1", "node2", "node3");
        assertThat(cluster.status().getHealth()).isEqualTo(Health.OK);
    }

    @Test
    void aNodeThatGivesUpARoleKeepsItsSeatUntilAnotherHasIt() {
        FakeCluster cluster = FakeCluster.running(3);
        cluster.epochs.clear();
        cluster.node("node2").roles = List.of(Role.STORAGE);
        cluster.node("node2").restart();
        cluster.run(ofSeconds(5));
        cluster.add("node4", "rack1");
        cluster.run(ofSeconds(20));

        assertThat(cluster.entry("node2").getSeatsList()).isEmpty();
        assertThat(cluster.epochs).allMatch(map -> map.managers().size() >= 3);
    }

    @Test
    void aClusterThatGrewOneByOneCanLoseAnyRackOnceTheThirdHasJoined() {
        FakeCluster cluster = FakeCluster.running(1);
        for (String rack : List.of("rack1", "rack2", "rack2")) {
            cluster.add("node" + (cluster.nodes.size() + 1), rack);
            cluster.run(ofSeconds(20));
        }
        assertThat(cluster.status().getProblemsList()).anyMatch(line -> line.startsWith("Losing rack rack1 would"));

        cluster.add("node5", "rack3");
        cluster.run(ofSeconds(30));

        assertThat(cluster.status().getProblemsList()).isEmpty();
    }

    @Test
    void membersSpreadOverRacksAndThenStayPut() {
        FakeCluster cluster = FakeCluster.running(3);
        cluster.add("node4", "rack2");
        cluster.add("node5", "rack2");
        cluster.add("node6", "rack3");
        cluster.run(ofSeconds(30));
        long epoch = cluster.map().epoch();
        cluster.run(ofSeconds(5));

        assertThat(cluster.map().managers())
                .extracting(name -> cluster.node(name).rack)
                .containsExactlyInAnyOrder("rack1", "rack2", "rack3");
        assertThat(cluster.map().epoch()).isEqualTo(epoch);
    }

    @Test
    void membersThatAreLostForGoodAreReplacedOneAfterAnother() {
        FakeCluster cluster = FakeCluster.running(5);
        for (String lost : List.of("node1", "node2")) {
            cluster.node(lost).running = false;
            cluster.run(FakeCluster.GRACE.plusSeconds(10));
        }

        assertThat(cluster.map().managers()).containsExactly("node3", "node4", "node5");
        assertThat(cluster.map().shards().get(1).getMembersList()).containsExactly("node3", "node4", "node5");
        assertThat(cluster.epochs).allMatch(map -> map.managers().size() >= 3);
    }

    @Test
    void aForfeitedSeatIsGivenUpBeforeItIsOfferedToTheSameNodeAgain() {
        FakeCluster cluster = FakeCluster.running(3);
        cluster.epochs.clear();
        cluster.node("node2").forfeits.add(1);
        cluster.run(ofSeconds(3));

        assertThat(cluster.epochs)
                .extracting(map ->
                        Seats.of(map.nodes().get("node2"), 1).orElseThrow().getState())
                .containsSubsequence(Seat.State.LEAVING, Seat.State.JOINING, Seat.State.VOTING);
        assertThat(cluster.status().getHealth()).isEqualTo(Health.OK);
    }

    @Test
    void aSeatIsNotOfferedToANodeThatStillRunsItsFormerMember() {
        FakeCluster cluster = FakeCluster.running(4);
        FakeNode former = cluster.node("node3");
        former.stuckAt = cluster.entry("node3");
        former.running = false;
        cluster.run(FakeCluster.GRACE.plusSeconds(10));
        cluster.node("node4").running = false;
        cluster.run(FakeCluster.GRACE.plusSeconds(10));

        former.running = true;
        cluster.run(ofSeconds(5));
        assertThat(cluster.entry("node3").getSeatsList()).isEmpty();

        former.stuckAt = null;
        cluster.run(ofSeconds(5));
        assertThat(cluster.map().managers()).containsExactly("node1", "node2", "node3");
    }

    @Test
    void aGroupWhoseMajorityIsOutOfDateIsLeftAsItIs() {
        FakeCluster cluster = FakeCluster.running(3);
        cluster.node("node1").forfeits.add(1);
        cluster.node("node2").forfeits.add(1);
        cluster.run(ofSeconds(5));

        assertThat(cluster.map().nodes().values()).allMatch(node -> Seats.isIn(Seat.State.VOTING, node, 1));
        assertThat(cluster.status().getHealth()).isEqualTo(Health.UNAVAILABLE);
        assertThat(cluster.status().getProblemsList())
                .anyMatch(problem -> problem.contains("put the current files back"));
    }
}
