package io.cairn.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.NodeRequest;
import io.cairn.protocol.wire.ProvideShard;
import io.cairn.protocol.wire.Shard;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FurtherShardTest {
    @Test
    void aShardIsFoundedOnceAndNeverAgainEmpty(@TempDir Path root) throws IOException {
        try (TestCluster cluster = new TestCluster(root, 3)) {
            cluster.start(1, 2, 3);
            cluster.awaitHealthy();
            NodeRequest.Builder second = NodeRequest.newBuilder()
                    .setProvideShard(ProvideShard.newBuilder().setId(2));
            assertThatThrownBy(() -> cluster.ask(1, false, second, Shard.parser()))
                    .hasMessageContaining("only an administrator");

            Shard shard = await().atMost(TestCluster.PATIENCE)
                    .ignoreException(CairnException.class)
                    .until(() -> cluster.ask(1, true, second, Shard.parser()), Objects::nonNull);
            assertThat(shard.getMembersList()).containsExactly("node1", "node2", "node3");
            assertThat(cluster.awaitHealthy().getShardsCount()).isEqualTo(2);

            cluster.stop(1, 2, 3);
            for (int node = 1; node <= 3; node++) {
                Files.move(cluster.config(node).directory().resolve("shard2"), root.resolve("lost" + node));
            }
            cluster.start(1, 2, 3);

            ClusterStatus status = cluster.awaitStatus(now -> !now.getManager().isEmpty()
                    && now.getProblemsList().stream()
                                    .filter(problem -> problem.contains("shard2 is missing"))
                                    .count()
                            == 3);
            assertThat(status.getShards(1).getLeader()).isEmpty();
            assertThat(cluster.config(1).directory().resolve("shard2")).doesNotExist();
        }
    }
}
