package io.cairn.system.integrity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import io.cairn.cli.local.LocalNode;
import io.cairn.client.CairnOutputStream;
import io.cairn.client.CairnPath;
import io.cairn.client.check.CheckOptions;
import io.cairn.client.check.CheckSummary;
import io.cairn.client.check.Finding;
import io.cairn.client.check.Finding.Kind;
import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Replicas;
import io.cairn.client.file.ContentObjects;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.WriteObject;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** A cluster whose scrub, sweep and audit hardly rest. */
class UpkeepTest extends ThreeNodes {
    UpkeepTest() {
        super("-Dcairn.upkeep.rest=PT0.5S");
    }

    @Test
    void theScrubHealsDataThatNobodyReads() throws IOException {
        StoredFile file = StoredFile.write(cairn, "/cold");
        file.rot(nodes.get(0), 7);
        file.rot(nodes.get(1), 511);

        file.awaitSoundOn(nodes);
        cairn.delete(file.path());
    }

    @Test
    void theSweepDeletesAnOrphanAndKeepsLiveReservedAndUnknownContent() throws IOException {
        StoredFile live = StoredFile.write(cairn, "/live");
        long retired = cairn.async()
                .createDirectory(CairnPath.of("/gone"), 0700)
                .join()
                .inode();
        cairn.delete(CairnPath.of("/gone"));
        cairn.trash().empty();
        try (Cluster raw = new Cluster(cluster.options().loadCredential(), PATIENCE, false)) {
            ObjectId reserved = plant(
                    raw,
                    raw.backend()
                            .submit(() -> raw.backend()
                                    .session(Defaults.ROOT_SHARD)
                                    .thenCompose(session -> session.reserveContent(Defaults.POOL)))
                            .join());
            ObjectId unknown = plant(raw, 1L << 40);

            // An orphan in the group of each object that must stay shows that the sweep has been there.
            for (ObjectId kept : List.of(
                    reserved, unknown, firstObjectOf(cairn.stat(live.path()).inode()))) {
                ObjectId orphan = beside(kept, retired, raw.fetchMap().join());
                plant(raw, orphan);
                await().atMost(PATIENCE).until(() -> !exists(raw, orphan));
                assertThat(exists(raw, kept)).isTrue();
            }
        }
        cairn.delete(live.path());
    }

    @Test
    void lostFilesAreNamedAndUnreadableUntilTheirLossIsAccepted() throws IOException {

        CairnOutputStream unfinished = cairn.create(CairnPath.of("/unfinished"));
        // More than the write window, so that some of it has been acknowledged.
        unfinished.write(new byte[40 << 20]);
        StoredFile lost = StoredFile.write(cairn, "/lost");
        for (LocalNode node : nodes) {
            node.kill();
            StoredFile.wipe(node);
        }
        for (LocalNode node : nodes) {
            node.start();
        }
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(cairn.status().getProblemsList())
                        .anyMatch(problem -> problem.startsWith("At least one file has lost data")));

        assertThatThrownBy(() -> lost.read(cairn)).hasMessageContainingAll("/lost", "all gone", "cairn fsck");
        List<Finding> findings = new ArrayList<>();
        assertThat(cairn.check(CheckOptions.DEFAULT, findings::add).damagedFiles())
                .isOne();
        assertThat(findings)
                .extracting(Finding::kind, finding -> finding.path().toStringUtf8())
                .containsExactly(tuple(Kind.LOST, "/lost"));

        findings.clear();
        CheckSummary accepted = cairn.check(CheckOptions.DEFAULT.acceptingLoss(), findings::add);
        assertThat(findings).extracting(Finding::kind).containsExactly(Kind.ZEROED);
        assertThat(accepted.abandonedGroups()).isEqualTo(cairn.status().getGroups());
        await().atMost(PATIENCE).until(() -> cairn.status().getHealth() == ClusterStatus.Health.OK);
        assertThat(lost.read(cairn))
                .isEqualTo(ByteString.copyFrom(new byte[lost.content().size()]));
        assertThat(cairn.check(CheckOptions.DEFAULT.verifyingData(), _ -> {}).damagedFiles())
                .isZero();

        StoredFile later = StoredFile.write(cairn, "/later");
        assertThat(later.read(cairn)).isEqualTo(later.content());
        unfinished.write(2);
        assertThatThrownBy(unfinished::close)
                .as("a stream that wrote before the loss")
                .isInstanceOf(CairnException.class);
    }

    private static ObjectId firstObjectOf(long content) {
        return new ObjectId(Defaults.POOL, content, 0, 0);
    }

    private static ObjectId beside(ObjectId neighbour, long content, ClusterMap map) {
        return LongStream.iterate(0, index -> index + 1)
                .mapToObj(index -> new ObjectId(Defaults.POOL, content, index, 0))
                .filter(object -> map.groupOf(object).equals(map.groupOf(neighbour)))
                .findFirst()
                .orElseThrow();
    }

    private static ObjectId plant(Cluster raw, long content) {
        return plant(raw, firstObjectOf(content));
    }

    private static ObjectId plant(Cluster raw, ObjectId object) {
        ContentObjects.write(
                        raw.backend(),
                        object,
                        WriteObject.newBuilder(),
                        Unpooled.directBuffer().writeByte(1))
                .join();
        return object;
    }

    private static boolean exists(Cluster raw, ObjectId object) {
        return raw.replicas().survey(object, 0).join().copies().stream().anyMatch(Replicas.Copy::exists);
    }
}
