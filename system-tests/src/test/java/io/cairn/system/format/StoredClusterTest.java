package io.cairn.system.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.cairn.cli.local.LocalCluster;
import io.cairn.cli.local.LocalNode;
import io.cairn.client.Access;
import io.cairn.client.Cairn;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnPath;
import io.cairn.client.check.CheckOptions;
import io.cairn.client.check.CheckSummary;
import io.cairn.client.check.Finding;
import io.cairn.node.restore.Restore;
import io.cairn.node.trust.Joining;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.auth.JoinToken;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.Failure;
import io.cairn.protocol.wire.GetMap;
import io.cairn.protocol.wire.Hello;
import io.cairn.protocol.wire.MapUpdate;
import io.cairn.protocol.wire.NodeRequest;
import io.cairn.protocol.wire.Service;
import io.cairn.system.Jvms;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Opens a cluster that was stored in version 1. If this fails, mend the code: the stored files never change. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class StoredClusterTest {
    static final Path VERSION_1 = Path.of("src/test/resources/io/cairn/system/format/version-1");
    static final String ONCE_RESTORED = "once restored: ";

    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final List<Socket> formerAddresses = new ArrayList<>();
    private List<String> stored;
    private List<InetSocketAddress> addresses;
    private StoredHome home;
    private LocalCluster cluster;

    @BeforeAll
    void unpackAndStart(@TempDir Path directory) throws IOException {
        stored = Files.readAllLines(VERSION_1.resolve(StoredHome.MANIFEST));
        home = new StoredHome(directory);
        cluster = new LocalCluster(directory, Jvms.nodeFlags());
        StoredHome.run("tar", "-xzmof", VERSION_1.resolve(StoredHome.ARCHIVE).toString(), "-C", directory.toString());
        holdFormerAddresses();
        int port = LocalCluster.freePort();
        addresses = StoredHome.addresses("127.0.0.1", port);
        home.moveTo("127.0.0.1", port);
        assertThat(cluster.up(LocalCluster.Options.DEFAULT).getHealth()).isEqualTo(ClusterStatus.Health.OK);
    }

    /** Nodes try those until they hear of the new ones. A socket that is bound and does not listen refuses them. */
    private void holdFormerAddresses() throws IOException {
        for (InetSocketAddress address : StoredHome.addresses(StoredHome.HOST, StoredHome.PORT)) {
            formerAddresses.add(new Socket());
            formerAddresses.getLast().setReuseAddress(true);
            formerAddresses.getLast().bind(address);
        }
    }

    @AfterAll
    void stop() throws IOException {
        for (LocalNode node : cluster.nodes()) {
            node.kill();
        }
        for (Socket socket : formerAddresses) {
            socket.close();
        }
    }

    @Test
    @Order(1)
    void everyByteAndAttributeIsAsItWasStored() throws IOException {
        try (Manifest manifest = new Manifest(cluster.clientOptions())) {
            assertThat(manifest.ofAll())
                    .containsExactlyInAnyOrderElementsOf(stored.stream()
                            .filter(line -> !line.startsWith(ONCE_RESTORED))
                            .toList());
        }
    }

    @Test
    @Order(2)
    void theTrashGivesItsFilesBack() throws IOException {
        try (Cairn cairn = Cairn.connect(cluster.clientOptions())) {
            for (String item : List.of("/deleted/early", "/deleted/tree")) {
                cairn.trash().restore(CairnPath.of(item));
            }
            for (String file : List.of("/deleted/early", "/deleted/tree/late")) {
                assertThat(stored).contains(ONCE_RESTORED + bytesOf(cairn, file));
            }
        }
    }

    @Test
    @Order(3)
    void credentialsAndQuotasStillBind() throws IOException {
        try (Cairn user = Cairn.connect(credentialOf("user"), cluster.clientOptions())) {
            assertThat(stored).contains(bytesOf(user, "/home/file"));
            assertThatIOException()
                    .isThrownBy(() -> bytesOf(user, "/files/large"))
                    .withMessageContaining("/home");
            assertThatIOException()
                    .isThrownBy(() -> put(user, "/home/more", new byte[80 << 10]))
                    .withMessageContaining("quota");
        }
        assertThatIOException()
                .isThrownBy(() -> Cairn.connect(credentialOf("revoked"), cluster.clientOptions()))
                .withMessageContaining("revoked");
    }

    @Test
    @Order(4)
    void theJoinTokenFetchesTheKey(@TempDir Path joiner) throws IOException {
        Credential invited = JoinToken.parse(Files.readString(home.joinToken())).credential();

        Joining.redeem(new JoinToken(invited.withNodes(addresses)), "node4", joiner.resolve("key"), PATIENCE);

        assertThat(ClusterKey.load(joiner.resolve("key")).material())
                .isEqualTo(ClusterKey.load(cluster.keyFile()).material());
    }

    @Test
    @Order(5)
    void aCallerOfVersionOneIsServedAndOneOfVersionTwoIsRefused() throws IOException, GeneralSecurityException {
        try (PlainCaller caller = new PlainCaller(addresses.getFirst())) {
            caller.greet(credentialOf("user"), Service.SERVICE_NODE);
            caller.send(
                    PlainCaller.CALL,
                    7,
                    NodeRequest.newBuilder()
                            .setGetMap(GetMap.getDefaultInstance())
                            .build());
            assertThat(MapUpdate.parseFrom(caller.receive(PlainCaller.REPLY, 7)).getShardsCount())
                    .isEqualTo(2);
        }
        try (PlainCaller caller = new PlainCaller(addresses.getFirst())) {
            caller.send(PlainCaller.HANDSHAKE, 2, Hello.getDefaultInstance());
            assertThat(Failure.parseFrom(caller.receive(PlainCaller.FAILURE, 0)).getMessage())
                    .contains("format 2");
        }
    }

    @Test
    @Order(6)
    void itTakesWritesAndPassesTheCheck() throws IOException {
        byte[] bytes = {1, 2, 3};
        try (Cairn cairn = Cairn.connect(cluster.clientOptions())) {
            for (String file : List.of("/new", "/pinned/new", "/split/new", "/striped/new")) {
                put(cairn, file, bytes);
                assertThat(read(cairn, file)).isEqualTo(bytes);
            }
            byte[] expected = read(cairn, "/objects/many");
            System.arraycopy(bytes, 0, expected, 5, bytes.length);
            try (CairnFile shared = cairn.open(CairnPath.of("/objects/many"), Access.WRITE)) {
                shared.write(ByteBuffer.wrap(bytes), 5);
            }
            assertThat(read(cairn, "/objects/many")).isEqualTo(expected);
            assertThat(stored).contains(bytesOf(cairn, "/snapshot/many"));

            List<Finding> findings = new ArrayList<>();
            CheckSummary summary = cairn.check(CheckOptions.DEFAULT.verifyingData(), findings::add);
            assertThat(findings).isEmpty();
            assertThat(summary.degradedObjects()).isZero();
        }
    }

    @Test
    @Order(7)
    void theCodedFileIsDecodedWithANodeDown() throws IOException {
        try (Cairn cairn = Cairn.connect(cluster.clientOptions())) {
            List<String> holders = cairn.locate(CairnPath.of("/coded/file"))
                    .objects()
                    .getFirst()
                    .nodes();
            // Both of the first two have data. Sparing the shard's leader saves an election.
            String leader = cairn.status().getShards(0).getLeader();
            String victim = holders.get(holders.getFirst().equals(leader) ? 1 : 0);
            cluster.nodes().stream()
                    .filter(node -> node.name().equals(victim))
                    .findAny()
                    .orElseThrow()
                    .kill();

            assertThat(stored).contains(bytesOf(cairn, "/coded/file"));
        }
    }

    @Test
    @Order(8)
    void theBackupRestoresEveryFile() throws IOException {
        cluster.startNodes();
        LocalNode host = cluster.nodes().getFirst();
        ClusterKey key = ClusterKey.load(cluster.keyFile());

        new Restore(home.backup(), new Restore.Host(host.name(), host.directory(), host.address(), key))
                .run(new Restore.Options(addresses, true, false, PATIENCE));

        try (Manifest manifest = new Manifest(cluster.clientOptions())) {
            assertThat(manifest.ofAll().stream().filter(StoredClusterTest::outlastsRestore))
                    .containsExactlyInAnyOrderElementsOf(stored.stream()
                            .filter(StoredClusterTest::outlastsRestore)
                            .toList());
        }
    }

    /** A restore freezes every object, and one file was written after the backup. */
    private static boolean outlastsRestore(String line) {
        return !line.startsWith(ONCE_RESTORED)
                && !line.contains(" shard: ")
                && !line.startsWith(Furnishing.LAST_WRITTEN + " times: ");
    }

    private Credential credentialOf(String user) throws IOException {
        return Credential.load(home.credentialOf(user)).withNodes(addresses);
    }

    /** As the manifest gives them. */
    private static String bytesOf(Cairn cairn, String file) throws IOException {
        return file + " sha256: " + Manifest.digest(read(cairn, file));
    }

    private static byte[] read(Cairn cairn, String file) throws IOException {
        try (InputStream in = cairn.read(CairnPath.of(file))) {
            return in.readAllBytes();
        }
    }

    private static void put(Cairn cairn, String file, byte[] bytes) throws IOException {
        try (OutputStream out = cairn.create(CairnPath.of(file))) {
            out.write(bytes);
        }
    }
}
