package io.cairn.manager;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cairn.manager.chain.GroupHealth;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.map.Pools;
import io.cairn.protocol.wire.ClusterStatus.Health;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.ProvidePool;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class PoolsTest {
    private final FakeCluster cluster = FakeCluster.running(4);

    @Test
    void eachReplicaCountGetsOnePoolWithThatManyCopies() throws CairnException {
        for (int replicas : List.of(1, 2, 3, 4, 2)) {
            provide(replicas);
            assertThat(groupsWith(replicas))
                    .hasSizeGreaterThanOrEqualTo(32)
                    .allMatch(group -> GroupHealth.copies(group) == replicas);
        }
        assertThat(cluster.map().pools()).hasSize(4);
        assertThat(cluster.status().getHealth()).isEqualTo(Health.OK);
        assertThat(cluster.status().getProblemsList()).isEmpty();
    }

    @Test
    void redundancyIsReckonedPoolByPool() throws CairnException {
        provide(1);
        provide(2);
        Code code = new Code(2, 1);
        cluster.node("node1").poolBytes =
                Map.of(Pools.withReplicas(1), 7000L, Pools.withReplicas(2), 400L, code.poolAt(1), 5L);
        cluster.node("node2").poolBytes =
                Map.of(Pools.withReplicas(3), 60L, Pools.withReplicas(2), 400L, code.poolAt(2), 5L);
        cluster.run(ofSeconds(2));

        assertThat(cluster.status().getRedundantBytes()).isEqualTo(400 + 40 + 5);
    }

    @Test
    void moreReplicasThanNodesAreRefused() {
        assertThatThrownBy(() -> provide(5)).hasMessageContaining("only 4 with a disk, not 5");
        assertThatThrownBy(() -> provide(0)).hasMessageContaining("from 1 to 10");
        assertThat(cluster.map().pools()).hasSize(1);
    }

    @Test
    void aPairThatLosesADiskTakesAStandInAtOnceAndDropsItLater() throws CairnException {
        provide(2);
        List<Set<Long>> before = holdersOfPairs();

        cluster.node("node4").running = false;
        cluster.run(ofSeconds(10));
        assertThat(cluster.entry("node4").getOut()).isFalse();
        assertThat(groupsWith(2)).allMatch(group -> GroupHealth.isWritable(group) && GroupHealth.copies(group) == 2);

        cluster.node("node4").restart();
        cluster.run(ofSeconds(20));
        assertThat(holdersOfPairs()).isEqualTo(before);
        assertThat(cluster.status().getHealth()).isEqualTo(Health.OK);
    }

    @Test
    void aPoolThatIsMadeWhileANodeIsDownTakesWrites() throws CairnException {
        cluster.node("node4").running = false;
        cluster.run(ofSeconds(5));
        provide(2);
        assertThat(groupsWith(2)).isNotEmpty().allMatch(GroupHealth::isWritable);
    }

    @Test
    void aPoolOfOneReplicaMakesAFailureAnOutageOnlyIfTheDiskHeldAnyOfIt() throws CairnException {
        provide(1);
        cluster.node("node4").running = false;
        cluster.run(ofSeconds(5));
        cluster.failOver();
        assertThat(cluster.status().getHealth()).isEqualTo(Health.DEGRADED);
        assertThat(cluster.status().getProblemsList()).anyMatch(problem -> problem.contains("It held none"));

        cluster.node("node4").restart();
        cluster.node("node4").poolBytes = Map.of(Pools.withReplicas(1), 4096L);
        cluster.run(ofSeconds(10));
        cluster.node("node4").running = false;
        cluster.run(ofSeconds(5));
        assertThat(cluster.status().getHealth()).isEqualTo(Health.UNAVAILABLE);
    }

    private void provide(int replicas) throws CairnException {
        cluster.term
                .requests()
                .providePool(ProvidePool.newBuilder().setReplicas(replicas).build());
        cluster.run(ofSeconds(2));
    }

    private List<Set<Long>> holdersOfPairs() {
        return groupsWith(2).stream()
                .map(group -> Set.copyOf(group.getActiveDisksList()))
                .toList();
    }

    private List<Group> groupsWith(int replicas) {
        return cluster.map().groups().values().stream()
                .filter(group -> GroupId.decode(group.getId()).pool() == Pools.withReplicas(replicas))
                .toList();
    }
}
