package io.cairn.manager;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.GetStatus;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class BriefStatusTest {
    private final FakeCluster cluster = FakeCluster.running(5);

    @Test
    void itHasTheTotalsAndOneNodeAndNoListThatGrowsWithTheCluster() {
        List.of("node3", "node4", "node5").forEach(node -> cluster.node(node).running = false);
        cluster.run(FakeCluster.GRACE.plusSeconds(5));
        ClusterStatus whole = cluster.status();

        ClusterStatus brief = brief("node2");

        assertThat(brief.getNodesList()).containsExactly(whole.getNodes(1));
        assertThat(brief.getCounts().getNodes()).isEqualTo(5);
        assertThat(brief.getCounts().getNodesUp()).isEqualTo(2);
        assertThat(brief.getCounts().getLostGroups()).isPositive().isEqualTo(whole.getLostGroupsCount());
        assertThat(brief.toBuilder().clearNodes().clearCounts().build())
                .isEqualTo(whole.toBuilder()
                        .clearNodes()
                        .clearLostGroups()
                        .clearProblems()
                        .build());
    }

    @Test
    void scrapesThatComeTogetherShareOneLookButAWholeStatusIsNeverOld() {
        long before = brief("node1").getUsedBytes();
        cluster.node("node2").usedBytes += 7;
        cluster.report(cluster.node("node2"));

        assertThat(brief("node3").getUsedBytes()).isEqualTo(before);
        assertThat(cluster.status().getUsedBytes()).isEqualTo(before + 7);
        cluster.run(Duration.ofMillis(250));
        assertThat(brief("node3").getUsedBytes()).isEqualTo(before + 7);
    }

    private ClusterStatus brief(String node) {
        return cluster.term.status(
                GetStatus.newBuilder().setBrief(true).setNode(node).build());
    }
}
