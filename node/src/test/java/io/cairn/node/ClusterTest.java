package io.cairn.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cairn.protocol.wire.AbandonGroups;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.ClusterStatus.Health;
import io.cairn.protocol.wire.DrainNodes;
import io.cairn.protocol.wire.DrainProgress;
import io.cairn.protocol.wire.GetMap;
import io.cairn.protocol.wire.GroupsAbandoned;
import io.cairn.protocol.wire.MapUpdate;
import io.cairn.protocol.wire.NodeRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class ClusterTest {
    @TempDir
    Path root;

    @Test
    void threeFoundersBecomeHealthyOutliveTheirLeaderAndRestart() throws IOException {
        try (TestCluster cluster = new TestCluster(root, 3)) {
            cluster.start(1, 2, 3);
            ClusterStatus healthy = cluster.awaitHealthy();
            assertThat(healthy.getCapacityBytes())
                    .as("one file system")
                    .isEqualTo(healthy.getNodes(0).getDisks(0).getCapacityBytes());
            String leader = healthy.getManager();
            int number = Integer.parseInt(leader.substring("node".length()));

            cluster.stop(number);
            ClusterStatus status = cluster.awaitStatus(each ->
                    each.getWritable() && !each.getNodes(number - 1).getNode().getUp());
            assertThat(status.getHealth()).isEqualTo(Health.DEGRADED);
            // A node that is stopping reports for longer than it answers its peers, so at first it only looks cut off.
            cluster.awaitStatus(
                    each -> each.getProblemsList().stream().anyMatch(line -> line.startsWith(leader + " is down")));

            cluster.stop(IntStream.of(1, 2, 3).filter(each -> each != number).toArray());
            cluster.start(1, 2, 3);
            assertThat(cluster.awaitHealthy().getEpoch()).isGreaterThan(status.getEpoch());
        }
    }

    @Test
    void oneNodeGrowsToThreeWhichThenDoWithoutIt() throws IOException {
        try (TestCluster cluster = new TestCluster(root, 1)) {
            cluster.start(1);
            assertThat(cluster.awaitStatus(ClusterStatus::getWritable).getReplicas())
                    .isOne();

            cluster.start(2, 3);
            cluster.awaitStatus(each -> each.getHealth() == Health.OK
                    && each.getShards(0).getMembersList().equals(List.of("node1", "node2", "node3")));

            cluster.stop(1);
            ClusterStatus status = cluster.awaitStatus(
                    each -> each.getWritable() && !each.getNodes(0).getNode().getUp());
            assertThat(status.getManager()).isIn("node2", "node3");
        }
    }

    @Test
    void aMemberThatStaysAwayIsReplacedAndThenAnotherCanGo() throws IOException {
        try (TestCluster cluster = new TestCluster(root, 4, Duration.ofSeconds(1))) {
            cluster.start(1, 2, 3, 4);
            cluster.awaitHealthy();

            cluster.stop(1);
            cluster.awaitStatus(status -> status.getWritable()
                    && status.getNodes(0).getNode().getSeatsCount() == 0
                    && status.getDegradedGroups() == 0);
            cluster.stop(2);

            ClusterStatus status = cluster.awaitStatus(
                    each -> each.getWritable() && !each.getNodes(1).getNode().getUp());
            assertThat(status.getShards(0).getMembersList()).containsExactly("node2", "node3", "node4");
        }
    }

    @Test
    void aFounderWhoseFilesWereWipedRejoinsAsANewMember() throws IOException {
        try (TestCluster cluster = new TestCluster(root, 3)) {
            cluster.start(1, 2, 3);
            cluster.awaitHealthy();
            cluster.stop(3);
            Files.move(root.resolve("node3"), root.resolve("gone"));
            Files.move(root.resolve("disk3"), root.resolve("gone too"));

            cluster.start(3);

            cluster.awaitStatus(status -> status.getHealth() == Health.OK
                    && status.getNodes(2).getNode().getSeatsList().stream().allMatch(seat -> seat.getOfferedTo() != 0));
        }
    }

    @Test
    void metadataThatIsOlderThanTheDisksIsRefusedUntilTheCurrentFilesAreBack() throws IOException {
        try (TestCluster cluster = new TestCluster(root, 1)) {
            Path directory = cluster.config(1).directory();
            runOnce(cluster);
            copy(directory, root.resolve("old"));
            runOnce(cluster);
            Files.move(directory, root.resolve("current"));
            Files.move(root.resolve("old"), directory);

            cluster.start(1);
            ClusterStatus status = cluster.awaitStatus(each -> each.getProblemsList().stream()
                    .anyMatch(problem -> problem.contains("shard1 is older than the cluster has seen it")));
            assertThat(status.getHealth()).isEqualTo(Health.UNAVAILABLE);

            cluster.stop(1);
            Files.move(directory, root.resolve("old"));
            Files.move(root.resolve("current"), directory);
            runOnce(cluster);
        }
    }

    @Test
    void aMemberThatHasLostAnyFolderAroundItsVoteIsRefused() throws IOException {
        try (TestCluster cluster = new TestCluster(root, 1)) {
            Path directory = cluster.config(1).directory();
            runOnce(cluster);
            Path vote = find(directory.resolve("manager"), "raft-meta");
            for (Path lost = vote.getParent(); !lost.equals(directory); lost = lost.getParent()) {
                Files.move(lost, root.resolve("aside"));
                cluster.start(1);
                cluster.awaitStatus(status ->
                        status.getProblemsList().stream().anyMatch(problem -> problem.contains("manager is missing")));
                cluster.stop(1);
                Files.move(root.resolve("aside"), lost);
            }
            runOnce(cluster);
        }
    }

    @Test
    void aNodeWithNoManagerServesItsMapAndSaysWhatItKnows() throws IOException {
        try (TestCluster cluster = new TestCluster(root, 3)) {
            cluster.start(1, 2, 3);
            cluster.awaitHealthy();
            NodeRequest.Builder getMap = NodeRequest.newBuilder().setGetMap(GetMap.getDefaultInstance());
            await().atMost(TestCluster.PATIENCE)
                    .until(() ->
                            cluster.ask(1, false, getMap, MapUpdate.parser()).getGroupsCount() > 0);

            cluster.stop(2, 3);

            ClusterStatus status = cluster.awaitStatus(each ->
                    each.getProblemsList().stream().anyMatch(problem -> problem.startsWith("node3 does not answer")));
            assertThat(status.getManager()).isEmpty();
            assertThat(status.getNodes(0).getPid())
                    .isEqualTo(ProcessHandle.current().pid());
            assertThat(cluster.ask(1, false, getMap, MapUpdate.parser()).getGroupsCount())
                    .isEqualTo(32);
        }
    }

    @Test
    void anOrdinaryUserSeesNoDetailsAndCannotAcceptALossOrDrainANode() throws IOException {
        try (TestCluster cluster = new TestCluster(root, 1)) {
            cluster.start(1);
            cluster.awaitStatus(ClusterStatus::getWritable);

            ClusterStatus status = await().atMost(TestCluster.PATIENCE)
                    .until(() -> cluster.status(1, false), ClusterStatus::getWritable);
            assertThat(status.getCapacityBytes()).isPositive();
            assertThat(status.getProblemsList()).isEmpty();
            assertThat(status.getNodesList()).isEmpty();

            NodeRequest.Builder drain = NodeRequest.newBuilder().setDrainNodes(DrainNodes.getDefaultInstance());
            assertThatThrownBy(() -> cluster.ask(1, false, drain, DrainProgress.parser()))
                    .hasMessageContaining("only an administrator");

            NodeRequest.Builder abandon = NodeRequest.newBuilder().setAbandonGroups(AbandonGroups.getDefaultInstance());
            assertThatThrownBy(() -> cluster.ask(1, false, abandon, GroupsAbandoned.parser()))
                    .hasMessageContaining("only an administrator");
            assertThat(cluster.ask(1, true, abandon, GroupsAbandoned.parser()).getGroupsList())
                    .isEmpty();
        }
    }

    private static void runOnce(TestCluster cluster) throws IOException {
        cluster.start(1);
        cluster.awaitStatus(ClusterStatus::getWritable);
        cluster.stop(1);
    }

    private static Path find(Path directory, String name) throws IOException {
        try (Stream<Path> tree = Files.walk(directory)) {
            return tree.filter(file -> file.endsWith(name)).findAny().orElseThrow();
        }
    }

    private static void copy(Path from, Path to) throws IOException {
        try (Stream<Path> tree = Files.walk(from)) {
            for (Path file : tree.toList()) {
                Files.copy(file, to.resolve(from.relativize(file)), StandardCopyOption.COPY_ATTRIBUTES);
            }
        }
    }
}
