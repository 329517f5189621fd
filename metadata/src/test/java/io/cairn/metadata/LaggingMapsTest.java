package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.Answer;
import io.cairn.metadata.stored.PeerRequest;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What concerns all shards, when the node of one has not heard of the later ones. */
class LaggingMapsTest {
    private final ClusterScenario scenario = new ClusterScenario(3, 0);
    private final TestCluster cluster = scenario.cluster;

    @Test
    void aNewLeaderStillCutsAllShards() {
        scenario.run("""
                mkdir /t
                mkdir /t/a
                place /t/a 2
                create /t/a/early
                """);
        cluster.lagging.add(1);
        scenario.run("""
                @1 crash
                snapshot /t /copy
                create /t/a/late
                ls /copy/a => names=early
                du /copy   => usage=0/1/2
                """);
        Recount.rest(cluster);
    }

    @Test
    void aShardThatHasOnlySlicesOfAnEmptyDirectoryIsCutToo() {
        cluster.lagging.addAll(List.of(1, 2));
        scenario.run("""
                mkdir /b
                place /b 2
                mkdir-p /t/s
                split /t/s 1,3
                @1 crash
                """);

        Hold filling = cluster.hold(1, 3, PeerRequest::hasFetch);
        scenario.run("snapshot /t /copy");
        filling.awaitSent();
        List<CompletableFuture<Answer>> creates = IntStream.range(0, 8)
                .mapToObj(i -> scenario.client("root")
                        .send(3, Commands.parse("create /t/s/late" + i).build()))
                .toList();
        scenario.run("wait 0.1");
        filling.deliverRequest();
        filling.deliverReply();
        assertThat(creates).allMatch(create -> cluster.await(create).hasReply());
        scenario.run("ls /copy/s => names=");
        Recount.rest(cluster);
    }

    @Test
    void everyShardOfACutMayLockTheCountsThatItNeeds() {
        cluster.lagging.add(2);
        scenario.run("""
                mkdir /b
                place /b 2
                mkdir /t
                create /b/f want_buffer: true
                commit_writes { inode: $/b/f size: 7 keep: CLAIM_NONE written [0,1) }
                place /b/f 1
                mv /b/f /t/f
                place /t/f 3
                snapshot /t /copy
                wait 3
                """);

        assertThat(cluster.rows(Tables.FILL_QUEUE)).isZero();
        scenario.run("read /copy/f => size=7 shared=[0,1)");
    }

    @Test
    void mailReachesAShardThatItsSenderDoesNotCount() {
        cluster.lagging.add(2);
        scenario.run("""
                mkdir /t
                mkdir /t/b
                place /t/b 2
                create /t/b/f
                relocate /t 3
                wait 3
                du /t => usage=0/1/2
                """);
        assertThat(cluster.rows(Tables.LETTERS)).isZero();
    }
}
