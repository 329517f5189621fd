package io.cairn.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Nodes that come back at another address. */
@Execution(ExecutionMode.CONCURRENT)
class MovingTest {
    @TempDir
    Path root;

    @Tag("slow")
    @Test
    void aNodeThatSleptWhileAllOthersMovedIsFound() throws IOException {
        try (TestCluster cluster = new TestCluster(root, 4)) {
            cluster.start(1, 2, 3, 4);
            cluster.awaitHealthy();
            cluster.stop(4);

            for (int number = 1; number <= 3; number++) {
                move(cluster, number);
            }
            cluster.start(4);

            assertThat(cluster.awaitHealthy().getNodesList()).hasSize(4);
        }
    }

    @Test
    void theManagersOnlyMemberCanMove() throws IOException {
        try (TestCluster cluster = new TestCluster(root, 1)) {
            cluster.start(1, 2);
            cluster.awaitStatus(status -> status.getReplicas() == 2);

            move(cluster, 1);

            await().atMost(TestCluster.PATIENCE)
                    .until(() -> cluster.status(2, true), status -> status.getWritable() && status.getReplicas() == 2);
        }
    }

    @Test
    void aMajorityFormsOfMembersThatMovedWhileThereWasNone() throws IOException {
        try (TestCluster cluster = new TestCluster(root, 3)) {
            cluster.start(1, 2, 3);
            cluster.awaitHealthy();
            cluster.stop(1, 2, 3);

            cluster.move(2);
            cluster.move(3);
            cluster.start(1, 2, 3);

            assertThat(cluster.awaitHealthy().getNodes(2).getNode().getPort())
                    .isEqualTo(cluster.config(3).address().getPort());
        }
    }

    private static void move(TestCluster cluster, int number) throws IOException {
        cluster.stop(number);
        cluster.move(number);
        cluster.start(number);
        int port = cluster.config(number).address().getPort();
        cluster.awaitStatus(status ->
                status.getWritable() && status.getNodes(number - 1).getNode().getPort() == port);
    }
}
