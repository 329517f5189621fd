package io.cairn.manager;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cairn.manager.member.Seats;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.Role;
import io.cairn.protocol.wire.Seat;
import io.cairn.protocol.wire.Shard;
import io.cairn.protocol.wire.ShardStatus;
import java.util.List;
import org.junit.jupiter.api.Test;

class ShardLifeTest {
    private final FakeCluster cluster = FakeCluster.running(3);

    @Test
    void theNextShardIsListedOnceItsMembersRunAndIsMadeOnlyOnce() throws CairnException {
        assertThat(cluster.term.requests().provideShard(2)).isEmpty();
        assertThat(cluster.term.requests().provideShard(2)).isEmpty();
        cluster.settle();
        assertThat(cluster.map().shards()).containsOnlyKeys(1);
        assertThat(cluster.status().getHealth()).isEqualTo(ClusterStatus.Health.OK);

        cluster.failOver();
        cluster.run(ofSeconds(1));

        assertThat(cluster.term.requests().provideShard(2).orElseThrow().getMembersList())
                .containsExactly("node1", "node2", "node3");
        assertThat(cluster.status().getShardsList())
                .extracting(ShardStatus::getLeader)
                .hasSize(2)
                .doesNotContain("");
    }

    @Test
    void aNumberPastTheNextIsRefusedWithTheNext() {
        for (int id : new int[] {0, 3, -1}) {
            assertThatThrownBy(() -> cluster.term.requests().provideShard(id))
                    .hasMessageContaining("or 2 for a new one");
        }
    }

    @Test
    void aFoundingThatLosesAMemberIsGivenUpAndTheNextHasAnotherLineage() throws CairnException {
        cluster.term.requests().provideShard(2);
        cluster.settle();
        long first = Seats.of(cluster.entry("node3"), 2).orElseThrow().getLineage();
        cluster.node("node3").restart();
        cluster.run(ofSeconds(2));
        assertThat(cluster.map().shards()).containsOnlyKeys(1);
        assertThat(Seats.holders(cluster.map().nodes().values(), 2)).isEmpty();

        found(2);

        assertThat(Seats.of(cluster.entry("node3"), 2).orElseThrow().getLineage())
                .isGreaterThan(first);
    }

    @Test
    void noShardIsFoundedWithFewerMembersThanTheFirstHas() {
        cluster.node("node3").running = false;
        cluster.run(ofSeconds(5));

        assertThatThrownBy(() -> cluster.term.requests().provideShard(2)).hasMessageContaining("too few nodes");
    }

    @Test
    void shardsGoToTheNodesWithTheFewestSeatsInDifferentRacks() throws CairnException {
        cluster.add("node4", "rack2");
        cluster.add("node5", "rack2");
        cluster.add("node6", "rack3");
        cluster.add("node7", "rack3").roles = List.of(Role.STORAGE);
        cluster.run(ofSeconds(20));

        List<Node> members =
                found(2).getMembersList().stream().map(cluster::entry).toList();

        assertThat(members).extracting(Node::getRack).containsExactlyInAnyOrder("rack1", "rack2", "rack3");
        assertThat(cluster.entry("node5").getSeatsList()).isNotEmpty();
        assertThat(cluster.entry("node7").getSeatsList()).isEmpty();
    }

    @Test
    void aLostMemberIsReplacedByASeatOfTheSameLineageThatIsNoFounders() throws CairnException {
        found(2);
        long lineage = Seats.of(cluster.entry("node1"), 2).orElseThrow().getLineage();
        cluster.add("node4", "rack1");
        cluster.node("node3").running = false;
        cluster.run(FakeCluster.GRACE.plusSeconds(20));

        assertThat(cluster.map().shards().get(2).getMembersList()).containsExactly("node1", "node2", "node4");
        Seat seat = Seats.of(cluster.entry("node4"), 2).orElseThrow();
        assertThat(seat.getLineage()).isEqualTo(lineage);
        assertThat(Seats.isFounders(seat)).isFalse();
    }

    @Test
    void solitaryShardsGetANodeEachAndHealthSaysThatTheyAreAtRisk() throws CairnException {
        cluster.term.requests().setShardMembers(1);
        cluster.run(ofSeconds(5));
        found(2);
        found(3);

        assertThat(cluster.map().shards().values())
                .flatExtracting(Shard::getMembersList)
                .containsExactlyInAnyOrder("node1", "node2", "node3");
        assertThat(cluster.status().getHealth()).isEqualTo(ClusterStatus.Health.DEGRADED);
        assertThat(cluster.status().getProblemsList())
                .singleElement()
                .asString()
                .contains("only a benchmark");

        cluster.term.requests().setShardMembers(3);
        cluster.run(ofSeconds(5));
        assertThat(cluster.status().getHealth()).isEqualTo(ClusterStatus.Health.OK);
    }

    @Test
    void aNodeTakesOnlySoManySeats() throws CairnException {
        for (int id = 2; id <= 15; id++) {
            found(id);
        }

        assertThatThrownBy(() -> cluster.term.requests().provideShard(16))
                .hasMessageContaining("fewer than 16 Raft groups");
    }

    private Shard found(int id) throws CairnException {
        cluster.term.requests().provideShard(id);
        cluster.run(ofSeconds(1));
        return cluster.term.requests().provideShard(id).orElseThrow();
    }
}
