package io.cairn.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.ClientOptions;
import io.cairn.node.backup.Backup;
import io.cairn.node.restore.Restore;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.map.Restores;
import io.cairn.protocol.wire.ClusterStatus.Health;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Nodes that a restore went without come back, with the Raft groups that it replaced. To run it:
 * {@code mvn -pl node -am test -Dtest=LateReturnTest -DexcludedGroups=}
 */
@Tag("slow")
class LateReturnTest {
    /** The restore waits this long for the missing nodes. */
    private static final Duration TIMEOUT = Duration.ofSeconds(15);

    @Test
    void anOldMajorityGivesWayToTheRestoredGroups(@TempDir Path root) throws IOException {
        try (TestCluster cluster = new TestCluster(root, 3)) {
            cluster.start(1, 2, 3);
            cluster.awaitHealthy();
            NodeConfig host = cluster.config(3);
            ClusterKey key = ClusterKey.load(host.keyFile());
            key.issueFounder(0, 0, List.of(host.address())).save(root.resolve("credential"));
            ClientOptions founder = ClientOptions.defaults().withCredential(root.resolve("credential"));
            write(founder, "/backed-up");
            Backup.take(founder, root.resolve("backup"));
            write(founder, "/given-up");

            cluster.stop(1, 2);
            new Restore(root.resolve("backup"), new Restore.Host(host.name(), host.directory(), host.address(), key))
                    .run(new Restore.Options(List.of(), true, true, TIMEOUT));
            write(founder, "/after");
            cluster.stop(3);
            cluster.start(1, 2);
            cluster.awaitStatus(status -> status.getHealth() == Health.DEGRADED && status.getWritable());
            cluster.start(3);

            cluster.awaitStatus(status -> status.getHealth() == Health.OK && Restores.before(status.getEpoch()) == 1);
            try (Cairn cairn = Cairn.connect(founder)) {
                for (String name : List.of("/backed-up", "/after")) {
                    try (InputStream in = cairn.read(CairnPath.of(name))) {
                        assertThat(in).hasContent(name);
                    }
                }
                assertThatThrownBy(() -> cairn.stat(CairnPath.of("/given-up"))).hasMessageContaining("no such file");
            }
            assertThat(cluster.config(1).directory().resolve("before-restore-10000000000/shard1"))
                    .isNotEmptyDirectory();
        }
    }

    private static void write(ClientOptions options, String name) throws IOException {
        try (Cairn cairn = Cairn.connect(options);
                OutputStream out = cairn.create(CairnPath.of(name))) {
            out.write(name.getBytes(UTF_8));
        }
    }
}
