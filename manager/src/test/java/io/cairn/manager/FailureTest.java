package io.cairn.manager;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.manager.member.Seats;
import io.cairn.protocol.wire.ClusterStatus.Health;
import io.cairn.protocol.wire.Member;
import io.cairn.protocol.wire.Node;
import java.util.List;
import org.junit.jupiter.api.Test;

class FailureTest {
    private final FakeCluster cluster = FakeCluster.running(3);

    @Test
    void aSilentNodeLeavesItsChainsAndTheStatusSaysSo() {
        cluster.node("node3").running = false;
        cluster.run(ofMillis(3500));

        assertThat(cluster.groupsWhere("node3", Member.State.SERVING)).isEmpty();
        assertThat(cluster.status().getWritable()).isTrue();
        assertThat(cluster.status().getHealth()).isEqualTo(Health.DEGRADED);
        assertThat(cluster.status().getProblemsList()).anyMatch(problem -> problem.startsWith("node3 is down"));
    }

    @Test
    void aLeaderThatNobodyCanCallAsksAnotherToLeadBeforeItBlamesThem() {
        cluster.node("node2").running = false;
        cluster.node("node3").running = false;
        cluster.run(ofSeconds(5));

        assertThat(cluster.map().nodes().values()).allMatch(Node::getUp);
        assertThat(cluster.map().nodes().values())
                .filteredOn(node -> Seats.of(node, Seats.MANAGER).orElseThrow().getPreferred())
                .map(Node::getName)
                .containsExactly("node2");

        cluster.run(ofSeconds(10));
        assertThat(cluster.map().nodes().values()).filteredOn(Node::getUp).hasSize(1);
    }

    @Test
    void aNewLeaderDeclaresNobodyDeadWhileTheNodesLookForIt() {
        long epoch = cluster.map().epoch();
        cluster.freeze(ofSeconds(30));
        cluster.raft.elect();

        cluster.nodes.values().forEach(node -> node.running = false);
        cluster.run(ofSeconds(2));
        cluster.nodes.values().forEach(node -> node.running = true);
        cluster.run(ofSeconds(5));

        assertThat(cluster.map().epoch()).isEqualTo(epoch);
    }

    @Test
    void aRestartedClusterIsNotCalledWritableOnTheStrengthOfItsOldChains() {
        cluster.nodes.values().forEach(FakeNode::restart);
        cluster.raft.elect();
        cluster.report(cluster.node("node1"));
        assertThat(cluster.status().getWritable()).isFalse();

        cluster.run(ofSeconds(1));
        assertThat(cluster.status().getWritable()).isTrue();
    }

    @Test
    void aLeaderThatWasFrozenBlamesNobodyForTheSilence() {
        long epoch = cluster.map().epoch();
        cluster.freeze(ofSeconds(30));
        cluster.run(ofSeconds(5));

        assertThat(cluster.map().epoch()).isEqualTo(epoch);
    }

    @Test
    void aNodeThatDiedWithTheLeadershipIsOutOfItsChainsAtTheFirstComplaint() {
        cluster.node("node1").running = false;
        cluster.node("node2").suspects.add("node1");
        cluster.raft.elect();
        cluster.run(ofMillis(250));

        assertThat(cluster.groupsWhere("node1", Member.State.SERVING)).isEmpty();
        assertThat(cluster.groupsWhere("node3", Member.State.SERVING)).hasSize(32);
    }

    @Test
    void aNodeThatOnlyTheManagerHearsStaysDownUntilItsLinksMend() {
        cluster.node("node1").suspects.add("node3");
        cluster.node("node2").suspects.add("node3");
        cluster.run(ofSeconds(5));
        assertThat(cluster.status().getProblemsList()).anyMatch(problem -> problem.startsWith("node3 runs, but"));

        cluster.nodes.values().forEach(node -> node.suspects.clear());
        cluster.run(ofSeconds(10));
        assertThat(cluster.status().getHealth()).isEqualTo(Health.OK);
    }

    @Test
    void aWipedDiskIsGivenUpAtOnceAndRefilled() {
        FakeNode node = cluster.node("node2");
        long old = node.disk;
        node.wipeDisk();
        node.restart();
        cluster.run(ofMillis(250));
        assertThat(cluster.groupsWhere("node2", Member.State.SERVING)).isEmpty();
        assertThat(cluster.groupsWhere("node2", Member.State.SYNCING)).isNotEmpty();

        cluster.run(ofSeconds(10));
        assertThat(cluster.status().getHealth()).isEqualTo(Health.OK);
        assertThat(cluster.map().disks()).hasSize(3).doesNotContainKey(old);
    }

    @Test
    void aFailedDiskIsGivenUpLongBeforeTheGracePeriodEnds() {
        cluster.node("node2").diskWorks = false;
        cluster.add("node4", "rack1");
        cluster.run(ofSeconds(25));

        assertThat(cluster.groupsWhere("node4", Member.State.SERVING))
                .hasSameSizeAs(cluster.map().groups().values());
        assertThat(cluster.status().getProblemsList())
                .singleElement()
                .asString()
                .contains("/disks/node2");
    }

    @Test
    void disksThatAreSlowToOpenAreWaitedFor() {
        cluster.nodes.values().forEach(FakeNode::restart);
        cluster.nodes.values().forEach(node -> node.diskIsOpening = true);
        cluster.run(ofSeconds(25));
        assertThat(cluster.status().getWritable()).isFalse();
        assertThat(cluster.status().getLostGroupsList()).isEmpty();

        cluster.nodes.values().forEach(node -> node.diskIsOpening = false);
        cluster.run(ofSeconds(2));
        assertThat(cluster.status().getHealth()).isEqualTo(Health.OK);
    }

    @Test
    void aDiskThatWentBackInTimeIsNoSourceEvenAfterEverythingRestarted() {
        FakeNode node = cluster.node("node2");
        node.counter = 50;
        cluster.run(ofSeconds(1));

        node.counter = 20;
        cluster.nodes.values().forEach(FakeNode::restart);
        cluster.raft.elect();
        cluster.finishesCopies = false;
        cluster.run(ofSeconds(2));

        assertThat(cluster.groupsWhere("node2", Member.State.SERVING)).isEmpty();
        assertThat(cluster.groupsWhere("node1", Member.State.SERVING)).hasSize(32);
    }

    @Test
    void lostGroupsStayLostUntilAnAdministratorAcceptsIt() {
        List<Long> all = List.copyOf(cluster.map().groups().keySet());
        assertThat(cluster.term.requests().abandon(all)).isEmpty();

        cluster.nodes.values().forEach(FakeNode::wipeDisk);
        cluster.nodes.values().forEach(FakeNode::restart);
        cluster.run(ofSeconds(10));
        assertThat(cluster.status().getHealth()).isEqualTo(Health.UNAVAILABLE);
        assertThat(cluster.status().getLostGroupsList()).hasSameElementsAs(all);

        assertThat(cluster.term.requests().abandon(all)).hasSameElementsAs(all);
        cluster.run(ofSeconds(2));
        assertThat(cluster.status().getHealth()).isEqualTo(Health.OK);
    }
}
