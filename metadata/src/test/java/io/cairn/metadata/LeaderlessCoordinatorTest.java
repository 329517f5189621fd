package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.PeerRequest;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The upkeep of a shard in which rows are locked by another, which has lost its leader. */
class LeaderlessCoordinatorTest {
    private final ClusterScenario scenario = ClusterScenario.spread("""
            mkdir /a/locked mode: 0777
            mkdir /a/free mode: 0777
            alice> create /a/locked/f mode: 0666
            alice> create /a/free/f mode: 0666
            """);
    private final TestCluster cluster = scenario.cluster;

    @Test
    void theOtherClaimsOfAnEndedSessionAreCleared() {
        scenario.run("""
                alice> acquire $/a/locked/f WRITE
                alice> acquire $/a/free/f WRITE
                alice> create /a/free/guard mode: 0666
                alice> lock $/a/free/guard EXCLUSIVE
                """);
        lockAndLoseLeader();
        scenario.run("alice> close_session { session: %d }"
                        .formatted(scenario.client("alice").session(1)))
                .run("wait 2");
        assertThat(cluster.rows(Tables.RECOVERIES)).isOne();
        assertThat(cluster.rows(Tables.LOCKS))
                .as("locks, which must outlast all claims")
                .isOne();

        elect();
        assertThat(cluster.rows(Tables.RECOVERIES)).isEqualTo(2);
        assertThat(cluster.rows(Tables.HELD)).isZero();
    }

    @Test
    void otherEndedSessionsAreCleared() {
        scenario.run("alice> acquire $/a/locked/f WRITE").run("bob> lock $/a/free/f EXCLUSIVE");
        lockAndLoseLeader();
        for (String user : List.of("alice", "bob")) {
            scenario.run("%s> close_session { session: %d }"
                    .formatted(user, scenario.client(user).session(1)));
        }
        scenario.run("wait 2");
        assertThat(cluster.rows(Tables.LOCKS)).isZero();
    }

    @Test
    void otherTotalsArePassedOn() {
        scenario.run("mkdir /a/locked/d").run("wait 2");
        lockAndLoseLeader();
        scenario.run("""
                create_file { location { base: $/a/locked/d path: 'stuck' } }
                mkdir-p /a/free/d/e
                wait 3
                """);
        assertThat(cluster.shard(1).rows(Tables.UNREPORTED)).isOne();

        elect();
        Recount.rest(cluster);
    }

    @Test
    void otherTrashExpires() {
        scenario.run("""
                set-policy / trash_seconds: 2
                create /a/locked/old
                unlink /a/locked/old
                unlink /a/free/f
                """);
        lockAndLoseLeader();
        scenario.run("wait 5");
        assertThat(cluster.rows(Tables.TRASH)).isOne();

        elect();
        assertThat(cluster.rows(Tables.TRASH)).isZero();
    }

    @Test
    void aFullDiskPurgesOtherTrash() {
        scenario.run("""
                create /a/locked/old
                unlink /a/locked/old
                unlink /a/free/f
                """);
        lockAndLoseLeader();
        scenario.run("node> full 0 => freeing=true").run("wait 1");
        assertThat(cluster.rows(Tables.TRASH)).isOne();
    }

    @Test
    void otherOrphansArePurged() {
        scenario.run("""
                set-policy / trash_seconds: 0
                alice> create /a/locked/old
                alice> acquire $/a/locked/old WRITE
                alice> acquire $/a/free/f WRITE
                unlink /a/locked/old
                unlink /a/free/f
                """);
        lockAndLoseLeader();
        scenario.run("""
                alice> surrender $/a/locked/old
                alice> surrender $/a/free/f
                wait 3
                """);
        assertThat(cluster.homeOf(scenario.inodeAt("/a/free/f"))).isZero();

        elect();
        assertThat(cluster.homeOf(scenario.inodeAt("/a/locked/old"))).isZero();
    }

    /** Leaves {@code /a/locked} and its file locked by a rename of shard 2. */
    private void lockAndLoseLeader() {
        Hold finish = cluster.hold(2, 1, PeerRequest::hasFinish);
        scenario.run("@2! mv /a/locked/f /b/f");
        finish.awaitSent();
        cluster.shard(2).group.depose();
    }

    private void elect() {
        cluster.shard(2).group.elect();
        scenario.run("wait 3");
    }
}
