package io.cairn.system.integrity;

import static io.cairn.system.Patience.await;
import static io.cairn.system.integrity.StoredFile.BLOCK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.google.protobuf.ByteString;
import io.cairn.cli.local.LocalNode;
import io.cairn.client.Access;
import io.cairn.client.Cairn;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnPath;
import io.cairn.client.DirectoryPolicy;
import io.cairn.client.check.CheckOptions;
import io.cairn.client.check.CheckSummary;
import io.cairn.client.check.Finding;
import io.cairn.client.check.Finding.Kind;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.NodeStatus;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** Damage on a cluster whose scrub has not started, so that only reads, resyncs and fsck can mend it. */
class MendingTest extends ThreeNodes {
    private static final CheckOptions DATA = CheckOptions.DEFAULT.verifyingData();

    @Test
    void aReadHealsReplicasThatAreAllDamagedInDifferentBlocks() throws IOException {
        StoredFile file = StoredFile.write(cairn, "/everywhere");
        for (int i = 0; i < nodes.size(); i++) {
            file.rot(nodes.get(i), 1 + i);
        }

        assertThat(file.read(cairn)).isEqualTo(file.content());
        file.awaitSoundOn(nodes);
    }

    @Test
    void fsckMendsACopyWhileItsObjectIsOverwrittenAndRaisesNoFalseAlarm() throws Exception {
        StoredFile file = StoredFile.write(cairn, "/busy");
        AtomicBoolean stop = new AtomicBoolean();
        try (ExecutorService clients = Executors.newCachedThreadPool()) {
            Future<?> churn = clients.submit(() -> churn(stop));
            Future<Integer> last = clients.submit(() -> overwriteBlock(file, 300, stop));
            try {
                for (LocalNode node : nodes) {
                    file.rot(node, 299);
                    file.rot(node, 400);
                    assertThat(check(DATA))
                            .extracting(Finding::kind, Finding::detail)
                            .containsExactly(tuple(Kind.MENDED, "the copy on " + node.name() + " was damaged"));
                }
            } finally {
                stop.set(true);
            }
            churn.get();
            byte[] expected = file.content().toByteArray();
            ByteBuffer.wrap(expected).putInt(300 * BLOCK, last.get());
            new StoredFile(file.path(), ByteString.copyFrom(expected)).awaitSoundOn(nodes);
        }
    }

    @Test
    void aBlockDamagedEverywhereFailsReadsAlsoFromARefilledDiskUntilItsLossIsAccepted() throws IOException {
        StoredFile file = StoredFile.write(cairn, "/doomed");
        for (LocalNode node : nodes) {
            file.overwrite(node, 5, new byte[BLOCK]);
        }
        nodes.getLast().kill();
        StoredFile.wipe(nodes.getLast());
        nodes.getLast().start();
        await().atMost(PATIENCE).until(() -> isRefilled(cairn.status()));

        assertThatThrownBy(() -> file.read(cairn)).hasMessageContaining("every replica that is up is damaged");
        assertThat(check(CheckOptions.DEFAULT)).isEmpty();
        assertThat(check(DATA))
                .extracting(Finding::kind, finding -> finding.path().toStringUtf8(), Finding::offset, Finding::length)
                .containsExactly(tuple(Kind.DAMAGED, "/doomed", 5L * BLOCK, (long) BLOCK));
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(cairn.status().getProblemsList())
                        .anyMatch(problem -> problem.contains("no other copy could mend")));

        assertThat(check(DATA.acceptingLoss())).extracting(Finding::kind).containsExactly(Kind.ZEROED);
        byte[] expected = file.content().toByteArray();
        Arrays.fill(expected, 5 * BLOCK, 6 * BLOCK, (byte) 0);
        assertThat(file.read(cairn)).isEqualTo(ByteString.copyFrom(expected));
        await().atMost(PATIENCE).until(() -> cairn.status().getHealth() == ClusterStatus.Health.OK);
    }

    @Test
    void damageInAStripedFileIsNamedAndZeroedWhereItsUnitsLie() throws IOException {
        int unit = 128 * BLOCK;
        cairn.createDirectory(CairnPath.of("/striped"));
        cairn.setPolicy(CairnPath.of("/striped"), DirectoryPolicy.NONE.withStripe(unit, 2));
        StoredFile file = StoredFile.write(cairn, "/striped/file");
        ByteString firstObject =
                file.content().substring(0, unit).concat(file.content().substring(2 * unit, 3 * unit));
        new StoredFile(file.path(), firstObject).awaitSoundOn(nodes);
        for (LocalNode node : nodes) {
            file.overwrite(node, 127, new byte[2 * BLOCK]);
        }

        // A write that went through the journal is read from memory until its checkpoint has ended.
        await().untilAsserted(() -> assertThat(check(DATA))
                .extracting(Finding::kind, Finding::offset, Finding::length)
                .containsExactly(
                        tuple(Kind.DAMAGED, (long) unit - BLOCK, (long) BLOCK),
                        tuple(Kind.DAMAGED, 2L * unit, (long) BLOCK)));
        assertThat(check(DATA.acceptingLoss())).extracting(Finding::kind).containsExactly(Kind.ZEROED, Kind.ZEROED);

        byte[] expected = file.content().toByteArray();
        Arrays.fill(expected, unit - BLOCK, unit, (byte) 0);
        Arrays.fill(expected, 2 * unit, 2 * unit + BLOCK, (byte) 0);
        assertThat(file.read(cairn)).isEqualTo(ByteString.copyFrom(expected));
    }

    @Test
    void onlyAdministratorsMayCheck() throws IOException {
        Cairn user = cluster.connectAs(
                Identity.newBuilder().setName("ada").setUid(4242).build());

        assertThatThrownBy(() -> user.check(DATA, _ -> {}))
                .isInstanceOfSatisfying(
                        CairnException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.EPERM));
    }

    private boolean isRefilled(ClusterStatus status) {
        NodeStatus node = status.getNodes(status.getNodesCount() - 1);
        return status.getWritable()
                && status.getDegradedGroups() == 0
                && node.getPid() == nodes.getLast().pid().orElse(-1);
    }

    private List<Finding> check(CheckOptions options) throws IOException {
        List<Finding> findings = new ArrayList<>();
        CheckSummary summary = cairn.check(options, findings::add);
        assertThat(summary.damagedFiles() > 0)
                .isEqualTo(findings.stream().anyMatch(each -> each.kind().isDamage()));
        return findings;
    }

    private int overwriteBlock(StoredFile file, int block, AtomicBoolean stop) throws IOException {
        int count = 0;
        try (CairnFile open = cairn.open(file.path(), Access.WRITE)) {
            do {
                open.write(ByteBuffer.allocate(Integer.BYTES).putInt(0, ++count), (long) block * BLOCK);
                open.sync();
            } while (!stop.get());
        }
        return count;
    }

    private Void churn(AtomicBoolean stop) throws IOException {
        while (!stop.get()) {
            cairn.createDirectories(CairnPath.of("/churn/a/b"));
            StoredFile file = StoredFile.write(cairn, "/churn/a/file");
            cairn.createLink(CairnPath.of("/churn/link"), file.path());
            cairn.truncate(file.path(), 0);
            cairn.deleteTree(CairnPath.of("/churn"));
        }
        return null;
    }
}
