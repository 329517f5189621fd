package io.cairn.system.erasure;

import static io.cairn.system.Patience.await;
import static io.cairn.system.erasure.CodedTree.KIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cairn.cli.local.LocalNode;
import io.cairn.client.Access;
import io.cairn.client.AttributeChange;
import io.cairn.client.Cairn;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnPath;
import io.cairn.client.DirectoryPolicy;
import io.cairn.client.check.CheckOptions;
import io.cairn.client.check.Finding;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Identity;
import io.cairn.system.TestCluster;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Data that is coded 2+1, on three real processes. */
class ErasureTest {
    private static final DirectoryPolicy CODED = DirectoryPolicy.NONE.withErasure(2, 1);
    private static TestCluster cluster;
    private static Cairn owner;
    private static Cairn reader;
    private CodedTree tree;

    @BeforeAll
    static void start(@TempDir Path home) throws IOException {
        cluster = TestCluster.start(home, 3, "-Dcairn.erasure.quiet=PT1S");
        owner = cluster.connect();
        reader = cluster.connectAs(
                Identity.newBuilder().setName("ada").setUid(1234).setGid(1234).build());
    }

    @AfterAll
    static void stop() throws IOException {
        cluster.close();
    }

    @BeforeEach
    void plant() throws IOException {
        tree = new CodedTree(owner);
    }

    @AfterEach
    void nothingIsLeftOnceAllIsDeleted() throws IOException {
        tree.delete();
    }

    @Test
    void aTreeAndItsSnapshotAreCodedOnceAndCanStillBeChanged() throws IOException {
        CairnPath large = tree.put("large", 2500 * KIB + 1);
        CairnPath log = tree.put("log", 1020 * KIB);
        CairnPath small = tree.put("small", 5 * KIB);
        long bytes = tree.bytes();
        tree.snapshot("/before");
        try (InputStream oldView = reader.read(large)) {
            tree.follow(CODED);
            tree.awaitUsed(1.5 * bytes, 1.55 * bytes);
            assertThat(oldView.readAllBytes()).isEqualTo(tree.files.get(large));
        }
        assertThat(tree.codesOf(CairnPath.of("/before/large"))).containsExactly("2+1", "2+1", "2+1");
        assertThat(tree.codesOf(small)).containsExactly("");
        assertThat(owner.locate(large).objects().getFirst().nodes())
                .containsExactlyInAnyOrder("node1", "node2", "node3");
        tree.assertReadsBack(reader);

        tree.write(large, 500 * KIB + 3, 30 * KIB);
        tree.truncate(large, 1700 * KIB + 5);
        tree.truncate(large, 2000 * KIB);
        tree.append(log, 9 * KIB);
        tree.append(log, 100 * KIB);
        tree.snapshot("/after");
        tree.write(large, 1900 * KIB, 1);
        tree.assertReadsBack(reader);
        await().untilAsserted(() -> assertThat(tree.codesOf(large)).containsExactly("2+1", "2+1"));
        tree.assertReadsBack(reader);

        tree.follow(DirectoryPolicy.NONE.withReplicas(3));
        assertThat(tree.codesOf(large)).containsExactly("", "");
        tree.assertReadsBack(reader);
        assertThat(tree.check()).isEmpty();
    }

    @Test
    void aUserWhoMayOnlyWriteCanAppendToACodedFile() throws IOException {
        owner.setPolicy(CodedTree.TOP, DirectoryPolicy.NONE.withObjectSize(16_384 * KIB));
        CairnPath box = tree.put("box", 9000 * KIB + 1);
        owner.setAttributes(box, AttributeChange.NONE.mode(0622));
        tree.follow(CODED);
        byte[] before = tree.files.get(box);
        try (CairnFile file = reader.open(box, Access.WRITE)) {
            file.append(ByteBuffer.allocate(1));
        }
        tree.files.put(box, Arrays.copyOf(before, before.length + 1));
        tree.assertReadsBack(owner);
    }

    @Test
    void rotIsReadAroundAndMendedAndAWipedDiskIsRebuilt() throws IOException {
        CairnPath first = tree.put("first", 1024 * KIB);
        for (int i = 0; i < 6; i++) {
            tree.put("f" + i, 700 * KIB + i);
        }
        tree.follow(CODED);
        tree.awaitUsed(1.5 * tree.bytes(), 1.55 * tree.bytes());
        List<String> holders = owner.locate(first).objects().getFirst().nodes();
        byte[] bytes = tree.files.get(first);
        Path start = CodedTree.rot(node(holders.get(0)), Arrays.copyOf(bytes, 512 * KIB), 3);
        Path end = CodedTree.rot(node(holders.get(1)), Arrays.copyOfRange(bytes, 512 * KIB, 1024 * KIB), 70);
        assertThat(CodedTree.read(reader, first)).isEqualTo(bytes);
        tree.check(); // A reader goes round a disk that is slow, and then does not meet its rot.
        await().until(() -> ByteBuffer.allocate(bytes.length)
                .put(Files.readAllBytes(start))
                .put(Files.readAllBytes(end))
                .flip()
                .equals(ByteBuffer.wrap(bytes)));

        LocalNode victim = node(holders.get(0));
        CodedTree.wipe(victim);
        tree.assertReadsBack(reader);
        tree.restart(victim);
        tree.awaitHealthy();
        assertThat(tree.check()).isEmpty();
        assertThat(owner.check(CheckOptions.DEFAULT, _ -> {}).degradedObjects()).isZero();
    }

    @Test
    @Tag("slow")
    void withMoreShardsLostThanThereIsParityReadsFailAndTheCheckNamesTheFiles() throws IOException {
        CairnPath coded = tree.put("coded", 1500 * KIB);
        CairnPath small = tree.put("small", KIB);
        tree.follow(CODED);
        List<LocalNode> victims = cluster.nodes().subList(1, 3);
        for (LocalNode victim : victims) {
            CodedTree.wipe(victim);
        }
        for (LocalNode victim : victims) {
            victim.start();
        }
        tree.awaitStatus(status -> status.getLostGroupsCount() > 0
                && status.getDegradedGroups() == status.getLostGroupsCount()
                && status.getNodesList().stream()
                        .allMatch(node -> node.getNode().getUp()));

        assertThatThrownBy(() -> CodedTree.read(reader, coded))
                .isInstanceOfSatisfying(
                        CairnException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.EIO));
        assertThat(CodedTree.read(reader, small)).isEqualTo(tree.files.get(small));
        assertThat(tree.check()).hasSize(2).allSatisfy(finding -> {
            assertThat(finding.kind()).isEqualTo(Finding.Kind.LOST);
            assertThat(finding.path().toStringUtf8()).isEqualTo("/t/coded");
        });

        owner.check(new CheckOptions(false, true), _ -> {});
        tree.awaitHealthy();
        assertThat(CodedTree.read(reader, coded)).isEqualTo(new byte[1500 * KIB]);
    }

    @Test
    @Tag("slow")
    void randomCallsAgreeWithCopiesInMemoryWhileTheRedundancyKeepsChanging() throws IOException {
        Random random = new Random(CodedTree.SEED);
        owner.setPolicy(
                CodedTree.TOP, DirectoryPolicy.NONE.withObjectSize(256 * KIB).withStripe(64 * KIB, 2));
        List<CairnPath> paths = new ArrayList<>(List.of(tree.put("striped", 900 * KIB)));
        owner.createDirectory(CairnPath.of("/t/plain"));
        owner.setPolicy(CairnPath.of("/t/plain"), DirectoryPolicy.NONE.withoutStriping());
        paths.add(tree.put("plain/a", 700 * KIB));
        paths.add(tree.put("plain/b", 0));
        List<DirectoryPolicy> policies =
                List.of(CODED, CODED, DirectoryPolicy.NONE.withReplicas(2), DirectoryPolicy.NONE.withReplicas(3));
        for (int call = 0; call < 600; call++) {
            CairnPath path = paths.get(random.nextInt(paths.size()));
            switch (random.nextInt(12)) {
                case 0, 1, 2 -> tree.write(path, random.nextInt(1500 * KIB), 1 + random.nextInt(100 * KIB));
                case 3, 4 -> tree.append(path, 1 + random.nextInt(60 * KIB));
                case 5 -> tree.truncate(path, random.nextInt(1500 * KIB));
                case 6 -> owner.setPolicy(CodedTree.TOP, policies.get(random.nextInt(policies.size())));
                case 7 -> owner.awaitRelayout(CodedTree.TOP, _ -> {});
                case 8 -> {
                    CairnPath copy = CairnPath.of(path.parent().orElseThrow() + "/copy" + call);
                    owner.snapshot(path, copy);
                    tree.files.put(copy, tree.files.get(path));
                    paths.add(copy);
                    if (paths.size() > 6) {
                        CairnPath dropped = paths.remove(random.nextInt(paths.size()));
                        owner.delete(dropped);
                        tree.files.remove(dropped);
                    }
                }
                default -> tree.assertReadsBack(reader);
            }
        }
        tree.follow(CODED);
        tree.assertReadsBack(reader);
        assertThat(tree.check()).isEmpty();
    }

    @Test
    @Tag("slow")
    void filesThatWaitForANodeOfTheirCodeHoldUpNoOthers() throws IOException {
        CairnPath archive = CairnPath.of("/t/archive");
        CairnPath scratch = CairnPath.of("/t/scratch");
        owner.createDirectory(archive);
        owner.createDirectory(scratch);
        owner.setPolicy(scratch, CODED); // The pools are made while all nodes are up.
        owner.setPolicy(scratch, DirectoryPolicy.NONE.withReplicas(3));
        for (int i = 0; i < 64; i++) {
            tree.put("archive/f" + i, 40 * KIB);
        }
        CairnPath other = tree.put("scratch/other", 200 * KIB);
        LocalNode victim = node("node3");
        victim.kill();
        tree.awaitStatus(status ->
                status.getNodesList().stream().anyMatch(node -> !node.getNode().getUp()));

        owner.setPolicy(archive, CODED);
        owner.setPolicy(scratch, DirectoryPolicy.NONE.withObjectSize(64 * KIB));

        await().until(() -> owner.locate(other).objects().size() == 4);
        assertThat(tree.codesOf(CairnPath.of("/t/archive/f0"))).containsExactly("");
        tree.restart(victim);
        owner.awaitRelayout(archive, _ -> {});
        assertThat(tree.codesOf(CairnPath.of("/t/archive/f0"))).containsExactly("2+1");
        tree.assertReadsBack(reader);
    }

    @Test
    void aCodeThatNeedsMoreNodesIsRefused() {
        assertThatThrownBy(() -> owner.setPolicy(CodedTree.TOP, DirectoryPolicy.NONE.withErasure(4, 2)))
                .hasMessageContaining("only 3 with a disk, not 6");
    }

    private static LocalNode node(String name) throws IOException {
        return cluster.nodes().stream()
                .filter(node -> node.name().equals(name))
                .findAny()
                .orElseThrow();
    }
}
