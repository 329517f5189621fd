package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.metadata.relayout.RelayoutQueue;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.wire.MetadataReply;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The test plays the shards' nodes. */
class SpreadRelayoutTest {
    /** Each step of a file's task, with every copy made at once. Gives the number of copies. */
    private static int work(TestCluster cluster, TestClient node, int shard, long file) {
        int copies = 0;
        long copied = 0;
        for (boolean more = true; more; ) {
            String command = "begin-copy %d copied: %d".formatted(file, copied);
            Answer answer =
                    cluster.await(node.send(shard, Commands.parse(command).build()));
            assertThat(answer.getFailure().getMessage()).as(command).isEmpty();
            MetadataReply reply = answer.getReply();
            copies += reply.hasMovingTo() ? 1 : 0;
            copied = reply.hasMovingTo() ? reply.getMovingTo().getShared(0).getGeneration() : copied;
            more = reply.hasMovingTo() || reply.getGoesOn();
        }
        return copies;
    }

    /** Until the progress says that all is done. */
    private static int workAll(ClusterScenario scenario, String path) {
        TestClient node = scenario.client("node");
        int copies = 0;
        for (int round = 0; RelayoutQueue.isRunning(node.ask("progress " + path).getRelayout()); round++) {
            assertThat(round).isLessThan(50);
            for (int shard = 1; shard <= 3; shard++) {
                Answer offer = scenario.cluster.await(
                        node.send(shard, Commands.parse("find_relayouts {}").build()));
                for (long file : offer.getReply().getRelayoutOffer().getFilesList()) {
                    copies += work(scenario.cluster, node, shard, file);
                }
            }
        }
        return copies;
    }

    private static void write(ClusterScenario scenario, String path) {
        scenario.run("""
                create FILE
                acquire $FILE WRITE
                commit_writes { inode: $FILE size: 9 keep: CLAIM_NONE written [0,1) }
                """.replace("FILE", path));
    }

    @Test
    void aPolicyReachesFilesInEveryShardAndSliceAndFollowsOneThatMoves() {
        ClusterScenario scenario = ClusterScenario.spread(0);
        List<String> files = List.of("/a/f", "/b/f", "/c/f", "/s/f1", "/s/f2", "/s/f3", "/s/f4");
        files.forEach(path -> write(scenario, path));
        scenario.run("""
                set-policy / replicas: 2
                node> find_relayouts {}
                node> find_relayouts {}
                place /a/f 3
                @2 crash
                """);

        assertThat(workAll(scenario, "/")).isEqualTo(files.size());

        files.forEach(path -> scenario.run("read " + path + " => pool=102 shared="));
        Recount.rest(scenario.cluster);
        assertThat(scenario.cluster.rows(Tables.RELAYOUT_JOBS)).isZero();
    }

    @Test
    void dataThatFilesInThreeShardsShareIsCopiedOnce() {
        ClusterScenario scenario = ClusterScenario.spread(0);
        write(scenario, "/b/f");
        scenario.run("""
                snapshot /b/f /a/low
                snapshot /b/f /c/high
                place /a/low 1
                snapshot /a/low /a/lower
                place /c/high 3
                place /b/f 3
                set-policy /b replicas: 2
                """);

        assertThat(workAll(scenario, "/b")).isOne();

        List.of("/b/f", "/a/low", "/a/lower", "/c/high")
                .forEach(path -> scenario.run("read " + path + " => pools=102"));
        Recount.rest(scenario.cluster);
        assertThat(scenario.cluster.rows(Tables.MOVES)).isZero();
    }

    @Test
    void aTreeThatIsRenamedPastAnotherShardsSearchIsSearched() {
        ClusterScenario scenario = ClusterScenario.spread("""
                mkdir /b/t
                wait 61
                """);
        write(scenario, "/b/t/f");
        scenario.run("""
                set-policy / replicas: 2
                node> find_relayouts {}
                node> find_relayouts {}
                mv /b/t /a/t
                """);

        assertThat(workAll(scenario, "/")).isOne();
    }

    @Test
    void aScanCountsTheNamesThatOtherShardsHave() {
        ClusterScenario scenario = ClusterScenario.spread("""
                create /c/f
                mv /c/f /b/f
                link /b/f /a/f
                link /b/f /s/f
                """);

        Answer scan = scenario.cluster.await(
                scenario.client("root").send(3, Commands.parse("scan_inodes {}").build()));

        assertThat(scan.getReply().getInodes().getInodesList())
                .extracting(scanned -> List.of(scanned.getAttributes().getInode(), (long) scanned.getNames()))
                .containsExactly(List.of(scenario.inodeAt("/c"), 1L), List.of(scenario.inodeAt("/b/f"), 3L));
    }
}
