package io.cairn.manager;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.cairn.manager.chain.GroupHealth;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.wire.ClusterStatus.Health;
import io.cairn.protocol.wire.DrainNodes;
import io.cairn.protocol.wire.DrainNodes.Action;
import io.cairn.protocol.wire.DrainProgress;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Member;
import io.cairn.protocol.wire.ProvidePool;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DrainTest {
    private final FakeCluster cluster = FakeCluster.running(5);

    @Test
    void aDrainedNodeLeavesTheMapAndNoGroupOrRaftGroupIsEverShortOfAMember() throws CairnException {
        cluster.epochs.clear();
        ask(Action.START, "node1");
        runUntilEmpty("node1");

        assertThat(cluster.map().nodes()).hasSize(4).doesNotContainKey("node1");
        assertThat(cluster.map().disks()).hasSize(4);
        assertThat(cluster.epochs).allSatisfy(map -> {
            assertThat(map.groups().values()).noneMatch(group -> GroupHealth.lacksCopies(group, map));
            assertThat(map.managers()).hasSizeGreaterThanOrEqualTo(3);
            assertThat(map.shards().get(1).getMembersCount()).isGreaterThanOrEqualTo(3);
        });
        cluster.node("node1").running = false;
        cluster.run(ofSeconds(5));
        assertThat(cluster.status().getHealth()).isEqualTo(Health.OK);
        assertThat(cluster.status().getProblemsList()).isEmpty();
    }

    @Test
    void aDrainedNodeJoinsAgainOnlyWhenItIsRestarted() throws CairnException {
        ask(Action.START, "node5");
        runUntilEmpty("node5");
        cluster.run(ofSeconds(5));
        assertThat(cluster.map().nodes()).doesNotContainKey("node5");

        cluster.node("node5").restart();
        cluster.run(ofSeconds(5));
        assertThat(cluster.groupsWhere("node5", Member.State.SERVING)).isNotEmpty();
    }

    @Test
    void aDrainAndItsResultOutliveTheManagersLeader() throws CairnException {
        cluster.finishesCopies = false;
        ask(Action.START, "node5");
        cluster.failOver();
        assertThat(ask(Action.START, "node5").getNodes(0).getGroups()).isPositive();

        cluster.finishesCopies = true;
        runUntilEmpty("node5");
        cluster.failOver();
        assertThat(ask(Action.WATCH, "node5").getNodesList()).isEmpty();
    }

    @Test
    void aCancelledDrainGivesTheNodeItsShareBack() throws CairnException {
        List<Long> before = groupsOf("node5");
        ask(Action.START, "node5");
        cluster.run(ofSeconds(1));
        assertThat(groupsOf("node5")).hasSizeLessThan(before.size());

        ask(Action.CANCEL, "node5");
        cluster.run(ofSeconds(10));
        assertThat(groupsOf("node5").size()).isCloseTo(before.size(), withinPercentage(6));
    }

    @Test
    void nodesThatAreDownOrDrainingDoNotCountAsLeft() throws CairnException {
        assertRefused("some data is kept on 3 nodes, and 2 with a disk would be left. Add", "node3", "node4", "node5");
        cluster.finishesCopies = false;
        ask(Action.START, "node5");
        cluster.node("node4").running = false;
        cluster.run(ofSeconds(5));
        assertRefused("as node4 is down, node5 is draining", "node3");
        assertRefused("node4 is down. Start it first", "node4");
    }

    @Test
    void theWidestPoolDecidesHowManyNodesMustBeLeft() throws CairnException {
        cluster.term
                .requests()
                .providePool(ProvidePool.newBuilder().setReplicas(5).build());
        cluster.run(ofSeconds(2));
        assertRefused("kept on 5 nodes, and 4", "node5");
    }

    @Test
    void theLastNodeOfARackThatHoldsACopyOfEverythingIsRefused() {
        cluster.add("node6", "rack2");
        cluster.run(ofSeconds(20));
        assertRefused("spread over 2 racks, and 1 would be left", "node6");
    }

    @Test
    void aDrainThatWouldFillADiskIsRefused() {
        cluster.node("node5").poolBytes = Map.of(Defaults.POOL, 40L << 30);
        cluster.node("node2").freeBytes = 7L << 30;
        cluster.report(cluster.node("node5"));
        cluster.report(cluster.node("node2"));
        assertRefused("not enough space: /disks/node2 on node2", "node5");
    }

    @Test
    void aDrainWaitsAndSaysWhyIfTooFewNodesAreLeftMeanwhile() throws CairnException {
        cluster.finishesCopies = false;
        ask(Action.START, "node4", "node5");
        cluster.node("node3").running = false;
        cluster.finishesCopies = true;
        cluster.run(FakeCluster.GRACE.plusSeconds(40));
        assertThat(ask(Action.WATCH, "node4", "node5").getObstacle()).contains("node3 is down");
    }

    @Test
    void aNodeThatIsGoneIsReplacedAndForgottenWithoutAGracePeriod() throws CairnException {
        assertThatThrownBy(() -> ask(Action.REMOVE, "node2")).hasMessageContaining("node2 is running");
        cluster.node("node2").running = false;
        cluster.run(ofSeconds(5));
        ask(Action.REMOVE, "node2");
        cluster.run(ofSeconds(15));
        assertThat(cluster.map().nodes()).doesNotContainKey("node2");
        assertThat(cluster.status().getHealth()).isEqualTo(Health.OK);
    }

    @Test
    void aNodeThatIsGoneCanBeRemovedThoughNoneTakesItsPlace() throws CairnException {
        FakeCluster small = FakeCluster.running(3);
        small.node("node3").running = false;
        small.run(ofSeconds(5));
        small.term.requests().drain(request(Action.REMOVE, "node3"));
        small.run(ofSeconds(5));
        assertThat(small.map().nodes()).containsOnlyKeys("node1", "node2");
        assertThat(small.status().getHealth()).isEqualTo(Health.DEGRADED);
    }

    @Test
    void removingOneOfTwoNodesWaitsForAnotherAndSaysSo() throws CairnException {
        FakeCluster pair = FakeCluster.running(1);
        pair.add("node2", "rack1");
        pair.run(ofSeconds(10));
        pair.node("node2").running = false;
        pair.run(ofSeconds(5));

        pair.term.requests().drain(request(Action.REMOVE, "node2"));
        pair.run(ofSeconds(5));
        assertThat(pair.term
                        .requests()
                        .progressOf(request(Action.WATCH, "node2"))
                        .getObstacle())
                .contains("add a node");

        pair.add("node3", "rack1");
        pair.run(ofSeconds(10));
        assertThat(pair.map().nodes()).containsOnlyKeys("node1", "node3");
    }

    @Test
    void aNodeWithTheLastCopyOfAnythingIsKeptUntilThatLossIsAccepted() throws CairnException {
        cluster.term
                .requests()
                .providePool(ProvidePool.newBuilder().setReplicas(1).build());
        cluster.run(ofSeconds(2));
        cluster.node("node5").running = false;
        cluster.run(ofSeconds(5));
        ask(Action.REMOVE, "node5");
        cluster.run(ofSeconds(15));
        assertThat(ask(Action.WATCH, "node5").getObstacle()).contains("fsck --accept-loss");

        cluster.term.requests().abandon(cluster.status().getLostGroupsList());
        cluster.run(ofSeconds(2));
        assertThat(cluster.map().nodes()).doesNotContainKey("node5");
    }

    @Test
    void aNodeThatIsStoppingLeavesItsChainsAtOnceAndHealthIsOkOnlyWhenItIsBack() {
        cluster.node("node2").stopping = true;
        cluster.report(cluster.node("node2"));
        cluster.settle();
        assertThat(cluster.groupsWhere("node2", Member.State.SERVING)).isEmpty();
        assertThat(cluster.status().getHealth()).isEqualTo(Health.DEGRADED);

        cluster.run(ofSeconds(1));
        cluster.node("node2").restart();
        cluster.run(ofSeconds(10));
        assertThat(cluster.status().getHealth()).isEqualTo(Health.OK);
    }

    private void assertRefused(String reason, String... nodes) {
        assertThatThrownBy(() -> ask(Action.START, nodes)).hasMessageContaining(reason);
        cluster.run(ofSeconds(1));
        assertThat(nodes).noneMatch(node -> cluster.entry(node).getDraining());
    }

    private void runUntilEmpty(String node) {
        cluster.run(ofSeconds(10));
        assertThat(groupsOf(node)).isEmpty();
        assertThat(cluster.map().nodes()).as("while it still has bytes").containsKey(node);
        cluster.node(node).usedBytes = 0;
        cluster.run(ofSeconds(1));
    }

    private List<Long> groupsOf(String node) {
        return cluster.groupsWhere(node, Member.State.SERVING).stream()
                .map(Group::getId)
                .toList();
    }

    private DrainProgress ask(Action action, String... nodes) throws CairnException {
        cluster.term.requests().drain(request(action, nodes));
        cluster.settle();
        return cluster.term.requests().progressOf(request(action, nodes));
    }

    private static DrainNodes request(Action action, String... nodes) {
        return DrainNodes.newBuilder()
                .setAction(action)
                .addAllNodes(List.of(nodes))
                .build();
    }
}
