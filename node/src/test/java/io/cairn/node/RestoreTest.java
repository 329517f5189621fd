package io.cairn.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.MessageLite;
import io.cairn.client.Access;
import io.cairn.client.Cairn;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnPath;
import io.cairn.client.ClientOptions;
import io.cairn.client.check.CheckOptions;
import io.cairn.client.check.Finding;
import io.cairn.client.cluster.Cluster;
import io.cairn.node.backup.Backup;
import io.cairn.node.backup.BackupFile;
import io.cairn.node.restore.Restore;
import io.cairn.node.trust.Joining;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.auth.JoinToken;
import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.transport.Endpoint;
import io.cairn.protocol.wire.AddUser;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.ExportRows;
import io.cairn.protocol.wire.GetChores;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.RaftCall;
import io.cairn.protocol.wire.RestoreRequest;
import io.cairn.protocol.wire.RowPage;
import io.cairn.protocol.wire.Service;
import io.cairn.protocol.wire.TakeInventory;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One cluster is backed up, goes on, loses every node's directory and is restored. Each test looks at one result. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RestoreTest {
    private static final byte[] LARGE = new byte[300_000];

    /** Together they take more than one page of a backup. */
    private static final int LINKS = 300;

    private static final String LONG_TARGET = "x".repeat(4000);

    private final List<Cairn> clients = new ArrayList<>();
    private Path root;
    private Path backup;
    private TestCluster cluster;
    private ClientOptions founder;
    private Cairn before;
    private Cairn after;
    private Credential kept;
    private Credential revokedLater;
    private Credential addedLater;
    private JoinToken usedLater;
    private long newerInode;
    private String refusalWhileWorking;

    @BeforeAll
    void backUpGoOnAndRestore(@TempDir Path directory) throws IOException {
        new Random(1).nextBytes(LARGE);
        root = directory;
        backup = root.resolve("backup");
        cluster = new TestCluster(root, 3);
        cluster.start(1, 2, 3);
        cluster.awaitHealthy();
        key().issueFounder(0, 0, List.of(cluster.config(1).address())).save(root.resolve("credential"));
        founder = ClientOptions.defaults().withCredential(root.resolve("credential"));
        before = connect(founder.loadCredential());

        fill();
        Backup.take(founder, backup);
        goOn();
        refusalWhileWorking = catchThrowable(this::restore).getMessage();
        before.close();
        cluster.stop(1, 2, 3);
        for (int node = 1; node <= 3; node++) {
            Files.move(cluster.config(node).directory(), root.resolve("lost" + node));
        }
        cluster.start(1, 2, 3);
        assertThat(restore().getWritable()).isTrue();
        after = connect(founder.loadCredential());
    }

    private void fill() throws IOException {
        for (String name : List.of("/plain", "/renamed", "/appended", "/truncated", "/purged", "/refilled")) {
            write(before, name, LARGE);
        }
        before.snapshot(CairnPath.of("/plain"), CairnPath.of("/snapshot"));
        for (int i = 0; i < LINKS; i++) {
            before.createSymbolicLink(CairnPath.of("/link" + i), LONG_TARGET);
        }
        before.open(CairnPath.of("/claimed"), Access.CREATE).write(ByteBuffer.wrap(LARGE), 0);
        kept = before.users().add(user("kept"));
        revokedLater = before.users().add(user("revoked"));
        usedLater = before.users().invite(Duration.ofHours(1));
    }

    private void goOn() throws IOException {
        before.rename(CairnPath.of("/renamed"), CairnPath.of("/elsewhere"));
        try (OutputStream out = before.append(CairnPath.of("/appended"))) {
            out.write(LARGE);
        }
        try (CairnFile file = before.open(CairnPath.of("/truncated"), Access.WRITE)) {
            file.truncate(10);
        }
        try (CairnFile file = before.open(CairnPath.of("/refilled"), Access.WRITE)) {
            file.truncate(0);
            file.write(ByteBuffer.wrap(LARGE), 0);
        }
        before.delete(CairnPath.of("/purged"));
        before.trash().empty();
        write(before, "/newer", LARGE);
        newerInode = before.stat(CairnPath.of("/newer")).inode();
        before.users().revoke("revoked");
        addedLater = before.users().add(user("added"));
        Joining.redeem(usedLater, "node4", root.resolve("joiner/key"), TestCluster.PATIENCE);
        await().atMost(TestCluster.PATIENCE).until(this::purgesAreDone);
    }

    private boolean purgesAreDone() throws IOException {
        MetadataRequest.Builder chores = MetadataRequest.newBuilder().setGetChores(GetChores.getDefaultInstance());
        Credential node = key().issue(
                        Identity.newBuilder().setNode(true).build(),
                        List.of(cluster.config(1).address()));
        try (Cluster raw = Cluster.connect(node, TestCluster.PATIENCE, false)) {
            return raw.metadata().ask(chores).join().getChores().getPurgesCount() == 0;
        }
    }

    @AfterAll
    void stop() {
        clients.forEach(Cairn::close);
        cluster.close();
    }

    @Test
    void aWorkingClusterIsNotReplacedUnasked() {
        assertThat(refusalWhileWorking).contains("--force", "Nothing was changed");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/plain", "/snapshot", "/renamed"})
    void whatTheBackupHadReadsBack(String name) throws IOException {
        assertThat(read(name)).isEqualTo(LARGE);
    }

    @Test
    void everyPageOfTheBackupIsRestored() throws IOException {
        assertThat(Files.size(backup)).isGreaterThan(1 << 20);
        for (int i = 0; i < LINKS; i++) {
            assertThat(after.statLink(CairnPath.of("/link" + i)).size()).isEqualTo(LONG_TARGET.length());
        }
    }

    @Test
    void aFileThatWasClaimedAtTheBackupIsFree() throws IOException {
        try (CairnFile file = after.open(CairnPath.of("/claimed"), Access.WRITE)) {
            file.truncate(0);
            file.write(ByteBuffer.wrap(new byte[] {7}), 0);
        }
        assertThat(read("/claimed")).containsExactly(7);
    }

    @Test
    void whatIsGoneIsAnErrorAndFsckNamesIt() throws IOException {
        List<Finding> findings = new ArrayList<>();
        after.check(new CheckOptions(false, false), findings::add);

        assertThat(findings)
                .extracting(finding -> finding.kind() + " " + finding.path().toStringUtf8())
                .containsExactlyInAnyOrder("LOST /purged", "LOST /truncated");
        for (String name : List.of("/purged", "/truncated")) {
            assertThat(((CairnException) catchThrowable(() -> read(name))).code())
                    .isEqualTo(ErrorCode.EIO);
        }
    }

    @Test
    void bytesThatWereAppendedSinceNeverShow() throws IOException {
        try (CairnFile file = after.open(CairnPath.of("/appended"), Access.WRITE)) {
            file.truncate(2L * LARGE.length);
        }
        assertThat(read("/appended")).isEqualTo(Arrays.copyOf(LARGE, 2 * LARGE.length));
    }

    @Test
    void aFileWhoseObjectsHaveANewerEraCanBeWritten() throws IOException {
        try (CairnFile file = after.open(CairnPath.of("/refilled"), Access.WRITE)) {
            file.write(ByteBuffer.wrap(new byte[] {42}), 5);
        }
        byte[] expected = LARGE.clone();
        expected[5] = 42;
        assertThat(read("/refilled")).isEqualTo(expected);
    }

    @Test
    void newFilesTakeNumbersThatWereNeverUsed() throws IOException {
        assertThatThrownBy(() -> read("/newer")).hasMessageContaining("no such file");
        write(after, "/newest", new byte[] {1, 2, 3});

        assertThat(after.stat(CairnPath.of("/newest")).inode()).isGreaterThan(newerInode + (1L << 39));
        assertThat(read("/newest")).containsExactly(1, 2, 3);
    }

    @Test
    void onlyTheBackupsUsersWhoWereNeverRevokedComeBack() throws IOException {
        assertThat(after.users().list()).extracting(Identity::getName).containsExactly("admin", "kept");
        assertThat(connect(kept).stat(CairnPath.ROOT).isDirectory()).isTrue();
        for (Credential dead : List.of(revokedLater, addedLater)) {
            assertThatThrownBy(() -> connect(dead)).hasMessageContaining("has been revoked");
        }
        assertThatThrownBy(() -> Joining.redeem(usedLater, "node5", root.resolve("thief/key"), TestCluster.PATIENCE))
                .hasMessageContaining("has expired");
    }

    @Test
    void nothingIsDeletedUntilAnAdministratorSaysSo() throws IOException {
        write(after, "/short-lived", LARGE);
        after.delete(CairnPath.of("/short-lived"));
        after.trash().empty();
        assertThat(cluster.awaitHealthy().getProblemsList()).anyMatch(problem -> problem.contains("--resume"));
        assertThat(purgesAreDone()).isFalse();
        kept.save(root.resolve("kept"));
        ClientOptions user = founder.withCredential(root.resolve("kept"));
        assertThatThrownBy(() -> Restore.resumeDeletion(user)).hasMessageContaining("only an administrator");
        assertThatThrownBy(() -> Backup.take(user, root.resolve("stolen")))
                .hasMessageContaining("only an administrator");

        assertThat(Restore.resumeDeletion(founder)).isTrue();

        await().atMost(TestCluster.PATIENCE).until(this::purgesAreDone);
        assertThat(read("/plain")).isEqualTo(LARGE);
    }

    @Test
    void aNodeExportsOnlyToAnAdministratorAndRestoresOnlyForTheKeysHolder() throws IOException {
        assertThat(refusalOf(kept, Service.SERVICE_BACKUP, ExportRows.getDefaultInstance()))
                .isEqualTo(ErrorCode.EPERM);
        RestoreRequest halt = RestoreRequest.newBuilder()
                .setTakeInventory(TakeInventory.newBuilder().setHalt(true))
                .build();
        assertThat(refusalOf(founder.loadCredential(), Service.SERVICE_RESTORE, halt))
                .isEqualTo(ErrorCode.EPERM);
    }

    @Test
    void raftMessagesFromBeforeTheRestoreOrForAnotherMemberAreRefused() throws IOException {
        Credential node = key().issue(
                        Identity.newBuilder().setNode(true).build(),
                        List.of(cluster.config(2).address()));
        RaftCall right = RaftCall.newBuilder().setMember("node2").setRestores(1).build();

        assertThat(failureOf(node, Service.SERVICE_RAFT, right)).hasMessageContaining("no valid header");
        for (RaftCall.Builder wrong :
                List.of(right.toBuilder().setRestores(0), right.toBuilder().setMember("node1"))) {
            assertThat(failureOf(node, Service.SERVICE_RAFT, wrong.build())).hasMessageContaining("not for node2");
        }
    }

    @Test
    void theFileIsPrivateAndAnyDamageToItIsNoticed() throws IOException {
        assertThat(Files.getPosixFilePermissions(backup)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
        byte[] whole = Files.readAllBytes(backup);
        Path damaged = root.resolve("damaged");
        for (int at = 0; at < whole.length; at += 1 + at / 8) {
            byte[] flipped = whole.clone();
            flipped[at] ^= 1;
            for (byte[] bytes : List.of(flipped, Arrays.copyOf(whole, at))) {
                Files.write(damaged, bytes);
                assertThatThrownBy(() -> BackupFile.read(damaged, _ -> {})).hasMessageStartingWith(damaged.toString());
            }
        }
    }

    @Test
    void anotherClustersBackupIsRefused() {
        Restore.Host stranger =
                new Restore.Host("node1", root, cluster.config(1).address(), ClusterKey.generate());
        assertThatThrownBy(() -> new Restore(backup, stranger)).hasMessageContaining("another cluster");
    }

    private ClusterStatus restore() throws IOException {
        NodeConfig host = cluster.config(2);
        return new Restore(backup, new Restore.Host(host.name(), host.directory(), host.address(), key()))
                .run(new Restore.Options(List.of(), false, false, TestCluster.PATIENCE));
    }

    private ErrorCode refusalOf(Credential caller, Service service, MessageLite request) throws IOException {
        return failureOf(caller, service, request).code();
    }

    private CairnException failureOf(Credential caller, Service service, MessageLite request) throws IOException {
        try (Cluster raw = Cluster.connect(caller, TestCluster.PATIENCE, false);
                Dialer dialer = new Dialer(raw.loop(), caller)) {
            Endpoint host = Endpoint.of(cluster.config(2).address(), service, 0);
            return CairnException.from(
                    catchThrowable(dialer.call(host, request, RowPage.parser(), TestCluster.PATIENCE)::join));
        }
    }

    private ClusterKey key() throws IOException {
        return ClusterKey.load(cluster.config(1).keyFile());
    }

    private Cairn connect(Credential credential) throws IOException {
        clients.add(Cairn.connect(credential, ClientOptions.defaults().withCaching(false)));
        return clients.getLast();
    }

    private static AddUser user(String name) {
        return AddUser.newBuilder()
                .setIdentity(Identity.newBuilder().setName(name))
                .build();
    }

    private static void write(Cairn cairn, String name, byte[] bytes) throws IOException {
        try (OutputStream out = cairn.create(CairnPath.of(name))) {
            out.write(bytes);
        }
    }

    private byte[] read(String name) throws IOException {
        try (InputStream in = after.read(CairnPath.of(name))) {
            return in.readAllBytes();
        }
    }
}
