package io.cairn.system.erasure;

import static io.cairn.system.Patience.await;
import static io.cairn.system.erasure.CodedTree.KIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.cli.local.LocalNode;
import io.cairn.client.CairnPath;
import io.cairn.client.DirectoryPolicy;
import io.cairn.client.check.CheckOptions;
import io.cairn.client.check.Inodes;
import io.cairn.client.cluster.Cluster;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.layout.Generations;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.system.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Data that is coded 2+2, on four real processes. */
@Tag("slow")
class RebuildTest {
    private static final int SHARD = 512 * KIB;

    @Test
    void aShardThatRotAndANodeThatIsDownHoldUpIsRebuiltOnceThatReturns(@TempDir Path home) throws IOException {
        try (TestCluster cluster = TestCluster.start(home, 4)) {
            CodedTree tree = new CodedTree(cluster.connect());
            CairnPath file = tree.put("file", 2 * SHARD);
            tree.follow(DirectoryPolicy.NONE.withErasure(2, 2));
            List<String> holders = tree.cairn.locate(file).objects().getFirst().nodes();
            List<LocalNode> nodes = new ArrayList<>(cluster.nodes());
            LocalNode away = nodes.removeLast(); // It is in no Raft group.
            int position = holders.getFirst().equals(away.name()) ? 1 : 0;
            LocalNode rotten = nodes.stream()
                    .filter(node -> node.name().equals(holders.get(position)))
                    .findAny()
                    .orElseThrow();
            nodes.remove(rotten);
            CodedTree.rot(
                    rotten, Arrays.copyOfRange(tree.files.get(file), position * SHARD, (position + 1) * SHARD), 3);

            away.kill();
            CodedTree.wipe(nodes.getFirst());
            tree.restart(nodes.getFirst());
            await().until(() -> hasLogged(cluster, "Cannot rebuild shard"));
            tree.restart(away);
            tree.awaitHealthy();

            assertThat(tree.cairn.check(CheckOptions.DEFAULT, _ -> {}).degradedObjects())
                    .isZero();
            tree.assertReadsBack(tree.cairn);
        }
    }

    @Test
    void shardsThatAreMissingFromWholeGroupsAreFilledAfterARestart(@TempDir Path home) throws IOException {
        try (TestCluster cluster = TestCluster.start(home, 4);
                Cluster raw = cluster.options().connect()) {
            CodedTree tree = new CodedTree(cluster.connect());
            CairnPath file = tree.put("file", 2 * SHARD);
            tree.follow(DirectoryPolicy.NONE.withErasure(2, 2));
            long inode = tree.cairn.stat(file).inode();
            ObjectId object = Generations.shown(
                    Inodes.ofAllShards(raw).find(inode).orElseThrow().getContent(), 0);
            Code code = new Code(2, 2);
            assertThat(raw.writer()
                            .delete(List.of(code.shard(object, 1), code.shard(object, 2)))
                            .join())
                    .isEmpty();
            assertThat(tree.cairn.check(CheckOptions.DEFAULT, _ -> {}).degradedObjects())
                    .isOne();

            for (LocalNode node : cluster.nodes()) {
                node.kill();
                tree.restart(node);
            }

            await().ignoreExceptions()
                    .until(() -> tree.cairn.check(CheckOptions.DEFAULT, _ -> {}).degradedObjects() == 0);
            assertThat(tree.check()).isEmpty();
            tree.assertReadsBack(tree.cairn);
        }
    }

    private static boolean hasLogged(TestCluster cluster, String text) throws IOException {
        for (LocalNode node : cluster.nodes()) {
            if (Files.readString(node.directory().resolve("node.0.log")).contains(text)) {
                return true;
            }
        }
        return false;
    }
}
