package io.cairn.system.erasure;

import static io.cairn.system.erasure.CodedTree.KIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cairn.cli.local.LocalCluster;
import io.cairn.cli.local.LocalNode;
import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.DirectoryPolicy;
import io.cairn.client.check.CheckOptions;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.NodeStatus;
import io.cairn.protocol.wire.Seat;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Data that is coded 4+2, on seven real processes that crash. */
@Tag("slow")
class SevenNodesTest {
    private static final DirectoryPolicy CODED = DirectoryPolicy.NONE.withErasure(4, 2);
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    private final Random random = new Random(CodedTree.SEED);
    private LocalCluster cluster;
    private CodedTree tree;

    @BeforeEach
    void start(@TempDir Path home) throws IOException {
        cluster = new LocalCluster(home, List.of("-XX:TieredStopAtLevel=1", "-Dcairn.erasure.quiet=PT2S"));
        cluster.up(LocalCluster.Options.DEFAULT
                .port(LocalCluster.freePort())
                .nodes(7)
                .gracePeriod(Duration.ofSeconds(40)));
        tree = new CodedTree(Cairn.connect(cluster.clientOptions()));
        for (int i = 0; i < 24; i++) {
            tree.put("f" + i, 1000 * KIB + i * 70_001);
        }
    }

    @AfterEach
    void stop() throws IOException {
        tree.cairn.close();
        cluster.down();
    }

    @Test
    void aTreeTakesHalfTheSpaceReadsWithTwoNodesDownAndIsRepairedAfterALoss() throws IOException {
        tree.follow(CODED);
        tree.awaitUsed(1.5 * tree.bytes(), 1.55 * tree.bytes());
        for (int round = 0; round < 3; round++) {
            List<LocalNode> pair = spareablePair();
            for (LocalNode node : pair) {
                node.kill();
            }
            tree.assertReadsBack(tree.cairn);
            for (LocalNode node : pair) {
                tree.restart(node);
            }
            tree.awaitHealthy();
        }

        leader().kill();
        tree.awaitStatus(status ->
                status.getNodesList().stream().anyMatch(node -> node.getNode().getOut())
                        && status.getDegradedGroups() == 0
                        && !status.getManager().isEmpty()
                        && status.getNodesList().stream()
                                        .filter(node -> node.getNode().getUp())
                                        .flatMap(node -> node.getNode().getSeatsList().stream())
                                        .filter(seat -> seat.getState() == Seat.State.VOTING)
                                        .count()
                                == 6);
        tree.awaitUsed(1.5 * tree.bytes(), 1.55 * tree.bytes());
        assertThat(tree.check()).isEmpty();
        for (LocalNode node : spareablePair()) {
            node.kill();
        }
        tree.assertReadsBack(tree.cairn);
    }

    @Test
    void crashesAtEachStepOfCodingAndRebuildingLoseNothingThatWritersWrote() throws Exception {
        List<CairnPath> written = List.of(tree.put("hot1", 3000 * KIB), tree.put("hot2", 3000 * KIB));
        tree.snapshot("/before");
        long bytes = tree.bytes() / 2;
        AtomicBoolean stop = new AtomicBoolean();
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            List<Future<Void>> writers = written.stream()
                    .map(path -> threads.submit(() -> keepWriting(path, stop)))
                    .toList();
            try {
                tree.cairn.setPolicy(CairnPath.ROOT, CODED);
                crashWhen(() -> tree.cairn.relayoutProgress(CodedTree.TOP).filesLeft() > 0, this::leader);
                crashWhen(() -> isCoded("/t/f0"), this::leader);
                crashWhen(() -> isCoded("/t/f8"), () -> spareablePair().getFirst());
                crashWhen(() -> isCoded("/before/f16"), this::leader);
                tree.awaitRelayout();
                tree.awaitHealthy();

                LocalNode wiped = spareablePair().getFirst();
                CodedTree.wipe(wiped);
                tree.restart(wiped);
                crashWhen(this::isRebuilding, () -> wiped);
                crashWhen(
                        this::isRebuilding,
                        () -> named(
                                tree.awaitStatus(status -> !status.getManager().isEmpty())
                                        .getManager()));
                tree.awaitHealthy();
            } finally {
                stop.set(true);
            }
            for (Future<Void> writer : writers) {
                writer.get();
            }
        }
        tree.awaitRelayout();
        for (CairnPath path : written) {
            assertThat(tree.codesOf(path)).containsOnly("4+2");
        }
        tree.awaitUsed(1.5 * bytes, 1.55 * (bytes + 2 * 3000 * KIB));
        assertThat(tree.check()).isEmpty();
        assertThat(tree.cairn.check(CheckOptions.DEFAULT, _ -> {}).degradedObjects())
                .isZero();
        tree.assertReadsBack(tree.cairn);
        tree.delete();
    }

    /** In bursts, with pauses about as long as the quiet time, so that each begins during some step of coding the last. */
    private Void keepWriting(CairnPath path, AtomicBoolean stop) throws IOException, InterruptedException {
        while (!stop.get()) {
            for (int i = 0; i < 3; i++) {
                tree.write(path, random.nextInt(2900 * KIB), 1 + random.nextInt(100 * KIB));
            }
            assertThat(CodedTree.read(tree.cairn, path)).isEqualTo(tree.files.get(path));
            Thread.sleep(random.nextInt(1800, 3200));
        }
        return null;
    }

    /** It waits for the node to be back, so that no two Raft members are ever down. */
    private void crashWhen(Callable<Boolean> reached, Callable<LocalNode> victim) throws Exception {
        await().pollInterval(Duration.ofMillis(5)).atMost(PATIENCE).until(reached);
        LocalNode node = victim.call();
        node.kill();
        tree.restart(node);
    }

    private boolean isCoded(String path) throws IOException {
        return tree.codesOf(CairnPath.of(path)).contains("4+2");
    }

    /** Or has been already. */
    private boolean isRebuilding() throws IOException {
        ClusterStatus status = tree.cairn.status();
        return status.getHealth() == ClusterStatus.Health.OK
                || status.getProblemsList().stream().anyMatch(problem -> problem.contains("being rebuilt"));
    }

    private LocalNode leader() throws IOException {
        return named(tree.awaitStatus(status -> status.getShardsCount() > 0
                        && !status.getShards(0).getLeader().isEmpty())
                .getShards(0)
                .getLeader());
    }

    /** Two running nodes that are in no Raft group together. */
    private List<LocalNode> spareablePair() throws IOException {
        List<Node> up =
                new ArrayList<>(tree.awaitStatus(status -> !status.getManager().isEmpty()).getNodesList().stream()
                        .map(NodeStatus::getNode)
                        .filter(Node::getUp)
                        .toList());
        do {
            Collections.shuffle(up, random);
        } while (!Collections.disjoint(groupsOf(up.get(0)), groupsOf(up.get(1))));
        return List.of(named(up.get(0).getName()), named(up.get(1).getName()));
    }

    private static List<Integer> groupsOf(Node node) {
        return node.getSeatsList().stream().map(Seat::getGroup).toList();
    }

    private LocalNode named(String name) throws IOException {
        return cluster.nodes().stream()
                .filter(node -> node.name().equals(name))
                .findAny()
                .orElseThrow();
    }
}
