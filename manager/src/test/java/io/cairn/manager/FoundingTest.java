package io.cairn.manager;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.ClusterStatus.Health;
import io.cairn.protocol.wire.Member;
import io.cairn.protocol.wire.NodeReport;
import org.junit.jupiter.api.Test;

class FoundingTest {
    @Test
    void aNewClusterGetsAllItsGroupsInOneEpochAndCopiesNothing() {
        FakeCluster cluster = FakeCluster.running(3);

        assertThat(cluster.epochs).extracting(map -> map.groups().size()).containsOnly(0, 32);
        assertThat(cluster.epochs.stream()
                        .flatMap(map -> map.groups().values().stream())
                        .flatMap(group -> group.getMembersList().stream()))
                .extracting(Member::getState)
                .containsOnly(Member.State.SERVING);
        assertThat(cluster.status().getHealth()).isEqualTo(Health.OK);
        assertThat(cluster.status().getProblemsList()).isEmpty();
        assertThat(cluster.status().getUsedBytes()).isEqualTo(3000);
    }

    @Test
    void aMajorityOfFoundersGoesAheadAfterAShortWait() {
        FakeCluster cluster = new FakeCluster(3);
        cluster.node("node3").running = false;

        cluster.run(ofSeconds(4));
        assertThat(cluster.map().groups()).isEmpty();
        cluster.run(ofSeconds(2));
        assertThat(cluster.status().getWritable()).isTrue();
        assertThat(cluster.status().getHealth()).isEqualTo(Health.DEGRADED);

        cluster.node("node3").running = true;
        cluster.run(ofSeconds(10));
        assertThat(cluster.status().getHealth()).isEqualTo(Health.OK);
    }

    @Test
    void oneNodeTakesWritesAndSaysThatItNeedsMore() {
        ClusterStatus status = FakeCluster.running(1).status();

        assertThat(status.getWritable()).isTrue();
        assertThat(status.getHealth()).isEqualTo(Health.DEGRADED);
        assertThat(status.getReplicas()).isOne();
        assertThat(status.getProblemsList()).anyMatch(problem -> problem.contains("Start or add nodes"));
    }

    @Test
    void anEpochIsNotSeenBeforeItCommitsAndIsGoneIfItNeverDoes() {
        FakeCluster cluster = FakeCluster.running(3);
        ClusterMap before = cluster.map();

        cluster.report(cluster.add("node4", "rack1"));
        cluster.runTasks();
        assertThat(cluster.map()).isSameAs(before);

        cluster.raft.elect();
        assertThat(cluster.map()).isEqualTo(before);
    }

    @Test
    void anIdleClusterChangesItsMapOnlyToRenewTheEpoch() {
        FakeCluster cluster = FakeCluster.running(3);
        long epoch = cluster.map().epoch();

        cluster.run(Term.RENEWAL);

        assertThat(cluster.map().epoch()).isEqualTo(epoch + 1);
    }

    @Test
    void aLateReportFromADeadProcessDisplacesNobody() throws CairnException {
        FakeCluster cluster = FakeCluster.running(3);
        FakeNode node = cluster.node("node2");
        NodeReport late = node.report(cluster.map(), _ -> false);
        node.restart();
        cluster.run(ofSeconds(1));

        cluster.term.hear(late);
        cluster.settle();

        assertThat(cluster.entry("node2").getIncarnation()).isEqualTo(node.incarnation);
    }

    @Test
    void aSecondNodeUnderARunningNodesNameIsRefused() {
        FakeCluster cluster = FakeCluster.running(3);
        NodeReport.Builder twin = new FakeNode("node2", "rack1").report(cluster.map(), _ -> false).toBuilder();
        twin.getNodeBuilder().setPort(1);

        assertThatThrownBy(() -> cluster.term.hear(twin.build())).hasMessageContaining("node2 is running already");
    }
}
