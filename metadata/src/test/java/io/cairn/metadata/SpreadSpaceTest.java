package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.Question;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.RestoreEntries;
import io.cairn.protocol.wire.TrashedItem;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Quotas and the trash, with {@code /a}, {@code /b} and {@code /c} in three shards, and {@code /s} split. */
class SpreadSpaceTest {
    @Test
    void totalsAreExactAtOnceThroughManyBorders() {
        ClusterScenario scenario = ClusterScenario.spread(0);
        String path = "/a";
        for (int depth = 0; depth < 20; depth++) {
            path += "/d";
            scenario.run("mkdir " + path).run("place %s %d".formatted(path, 1 + depth % 3));
        }
        scenario.run("create %s/f".formatted(path))
                .run("truncate %s/f 9".formatted(path))
                .run("du /a => usage=9/1/21");
    }

    @Test
    void writersInTwoShardsShareTheRoom() {
        ClusterScenario.spread("""
                set-policy / quota_bytes: 100
                alice> create /b/x mode: 0666
                bob> create /c/y mode: 0666
                alice> acquire $/b/x WRITE => quota=true
                bob> acquire $/c/y WRITE
                alice> room $/b/x 70       => room=70
                bob> room $/c/y 31         => EDQUOT
                bob> room $/c/y 30         => room=30
                alice> room $/b/x 71       => EDQUOT
                alice> commit_writes { inode: $/b/x size: 60 keep: CLAIM_NONE }
                bob> room $/c/y 41         => EDQUOT
                bob> room $/c/y 40         => room=40
                """);
    }

    @ParameterizedTest
    @CsvSource({"30, room=30", "31, EDQUOT"})
    void whatIsCommittedDuringACountIsCountedOnce(int asked, String outcome) {
        ClusterScenario scenario = ClusterScenario.spread("""
                set-policy / quota_bytes: 100
                alice> create /b/x
                bob> create /c/y
                alice> acquire $/b/x WRITE
                alice> room $/b/x 70 => room=70
                """);
        Hold count = scenario.cluster.holdQuestion(1, 2, Question::hasFlush);
        scenario.run("bob> start room $/c/y " + asked);
        count.awaitSent();
        scenario.run("alice> commit_writes { inode: $/b/x size: 70 }");
        count.deliverRequest();
        count.deliverReply();
        scenario.run("then => " + outcome);
    }

    @Test
    void aWriterThatGivesUpItsClaimGivesUpItsRoom() {
        ClusterScenario.spread("""
                set-policy / quota_bytes: 100
                alice> create /b/x
                bob> create /c/y
                alice> acquire $/b/x BUFFER
                alice> room $/b/x 70 => room=70
                alice> surrender $/b/x keep: CLAIM_WRITE
                bob> room $/c/y 31   => EDQUOT
                alice> surrender $/b/x
                bob> room $/c/y 100  => room=100
                """);
    }

    @Test
    void farFromItsLimitAQuotaCostsNoMessages() {
        ClusterScenario.spread("""
                set-policy / max_files: 1000
                create /b/first
                @2 create /b/second => ok calls=0
                """);
    }

    @Test
    void aTreeInSeveralShardsBringsAllItsWeightUnderAQuota() {
        ClusterScenario.spread("""
                mkdir /b/t
                mkdir /b/t/u
                place /b/t/u 3
                create /b/t/u/f
                truncate /b/t/u/f 60
                set-policy /a quota_bytes: 100
                create /a/g
                truncate /a/g 50
                mv /b/t /a/t           => EDQUOT
                snapshot /b/t /a/t     => EDQUOT
                truncate /a/g 40
                mv /b/t /a/t
                truncate /a/t/u/f 61   => EDQUOT
                unlink /a/g
                truncate /a/t/u/f 61   => EDQUOT
                purge /a
                truncate /a/t/u/f 100
                """).rest();
    }

    @Test
    void aQuotaThatIsSetAgainForgetsItsAllowancesAndRecallsWritersEverywhere() {
        ClusterScenario.spread("""
                set-policy / max_files: 40
                create /b/first
                set-policy / max_files: 0
                mkdir-p /c/1/2/3/4/5/6/7/8/9/0/1/2/3/4/5/6/7/8/9/0/1/2/3/4/5/6/7/8/9/0/1/2/3/4/5
                set-policy / max_files: 40
                create /b/second => EDQUOT
                alice> lease
                set /b/first mode: 0666
                alice> acquire $/b/first WRITE
                start set-policy / quota_bytes: 100
                then             => waits
                alice> surrender $/b/first
                then             => ok
                """);
    }

    @Test
    void anItemStaysInTheShardThatDeletedItAndExpiresThere() {
        ClusterScenario scenario = ClusterScenario.spread("""
                set-policy / trash_seconds: 5
                mkdir /b/d
                create /c/f
                truncate /c/f 7
                mv /c/f /b/d/f
                unlink /b/d/f
                place /b/d 1
                rmdir /b/d
                du /b        => usage=0/0/1 deleted=7/2
                @2 restore $/b => restored=1-0
                ls /b        => names=d
                wait 8
                du /b        => usage=0/0/2 deleted=0/0
                """);
        Recount.rest(scenario.cluster);
        assertThat(scenario.cluster.rows(Tables.TRASH)).isZero();
    }

    @Test
    void aDirectoryThatIsPurgedWithItsFileFromAnotherShardGoes() {
        ClusterScenario scenario = ClusterScenario.spread("""
                mkdir /c/d
                create /c/d/f
                @2! unlink /c/d/f
                mv /c/d /b/d
                rmdir /b/d
                wait 2
                """);
        TestClient root = scenario.client("root");

        assertThat(scenario.cluster
                        .await(root.send(2, Commands.parse("purge /").build()))
                        .getReply()
                        .getTrash()
                        .getItemsList())
                .hasSize(2);

        Recount.rest(scenario.cluster);
        scenario.run("du / => deleted=0/0");
    }

    @Test
    void aFullDiskPassesOverAFileThatIsOpenInAnotherShard() {
        ClusterScenario.spread("""
                alice> lease
                alice> create /c/open
                alice> create /c/closed
                mv /c/open /b/open
                mv /c/closed /b/closed
                alice> acquire $/b/open WRITE
                unlink /b/open
                unlink /b/closed
                wait 2
                node> @2 full 1000 => freeing=true
                wait 1
                du /b              => deleted=0/1
                """);
    }

    @Test
    void theCallerChoosesAmongTheShardsVersionsOfAName() {
        ClusterScenario scenario = ClusterScenario.spread("""
                mkdir /b/d
                create /b/d/f mode: 0600
                unlink /b/d/f
                place /b/d 1
                create /b/d/f
                unlink /b/d/f
                """);
        TestClient root = scenario.client("root");
        RestoreEntries.Builder entries = RestoreEntries.newBuilder().setDirectory(scenario.inodeAt("/b/d"));
        MetadataRequest look = MetadataRequest.newBuilder()
                .setRestoreEntries(entries.clone().setLook(true))
                .build();
        List<TrashedItem> candidates = scenario.cluster
                .await(root.send(2, look))
                .getReply()
                .getRestored()
                .getCandidatesList();
        assertThat(candidates).hasSize(1);
        scenario.run("ls /b/d => names=");

        entries.addOnly(candidates.getFirst().getKey());
        scenario.cluster.await(root.send(
                2, MetadataRequest.newBuilder().setRestoreEntries(entries).build()));

        scenario.run("stat /b/d/f => mode=600").rest();
    }
}
