package io.cairn.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.ClientOptions;
import io.cairn.client.Users;
import io.cairn.node.trust.Joining;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.auth.JoinToken;
import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.transport.Endpoint;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.wire.AddUser;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.GetMap;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.MapUpdate;
import io.cairn.protocol.wire.NodeRequest;
import io.cairn.protocol.wire.Service;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Users and join tokens, on one cluster that encrypts everything. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TrustTest {
    private static final Duration BRIEF = Duration.ofMillis(300);

    private final EventLoop loop = EventLoops.start("caller");
    private Path root;
    private TestCluster cluster;
    private Credential founder;
    private Cairn admin;
    private Users users;

    @BeforeAll
    void start(@TempDir Path directory) throws IOException {
        root = directory;
        cluster = new TestCluster(root, 3);
        ClusterKey key = cluster.encryptEverything();
        cluster.start(1, 2, 3);
        cluster.awaitHealthy();
        founder = key.issueFounder(0, 0, List.of(cluster.config(1).address()));
        admin = Cairn.connect(founder, ClientOptions.defaults());
        users = admin.users();
    }

    @AfterAll
    void stop() {
        admin.close();
        cluster.close();
        EventLoops.stop(loop);
    }

    @Test
    void aLargeFileCrossesTlsBothWays() throws IOException {
        byte[] bytes = new byte[9 << 20];
        new Random(1).nextBytes(bytes);
        try (OutputStream out = admin.create(CairnPath.of("/large"))) {
            out.write(bytes);
        }
        try (InputStream in = admin.read(CairnPath.of("/large"))) {
            assertThat(ByteBuffer.wrap(in.readAllBytes())).isEqualTo(ByteBuffer.wrap(bytes));
        }
    }

    @Test
    void aRevokedCredentialIsDeadOnEveryNodeAndStaysSoWhenItsNameReturns() throws IOException {
        Credential first = users.add(user("alice"));
        assertThatThrownBy(() -> users.add(user("alice"))).hasMessageContaining("already");
        try (Cairn open = Cairn.connect(first, ClientOptions.defaults())) {
            assertThat(open.stat(CairnPath.ROOT).isDirectory()).isTrue();

            users.revoke("alice");

            assertThatThrownBy(() -> open.stat(CairnPath.ROOT)).hasMessageContaining("has been revoked");
        }
        assertThat(users.list()).extracting(Identity::getName).doesNotContain("alice");
        Credential second = users.add(user("alice"));
        for (int node = 1; node <= 3; node++) {
            assertThat(answerOf(node, first)).isEqualTo(ErrorCode.UNAUTHENTICATED);
        }
        try (Cairn again = Cairn.connect(second, ClientOptions.defaults())) {
            assertThat(again.stat(CairnPath.ROOT).isDirectory()).isTrue();
        }
        assertThat(Identity.parseFrom(second.identity()).getUid())
                .isEqualTo(Identity.parseFrom(first.identity()).getUid());
    }

    @Test
    void aNodeThatMissedARevocationNeverAdmitsTheCredential() throws IOException {
        Credential revoked = users.add(user("bob"));
        Credential kept = users.add(user("carol"));
        cluster.stop(3);
        users.revoke("bob");
        cluster.stop(1, 2);

        cluster.start(3);
        assertThat(answerOf(3, revoked)).isEqualTo(ErrorCode.UNAVAILABLE);
        cluster.stop(3);
        cluster.start(1);
        assertThat(answerOf(1, revoked)).isEqualTo(ErrorCode.UNAUTHENTICATED);

        cluster.start(2, 3);
        await().atMost(TestCluster.PATIENCE).until(() -> answerOf(3, kept) == null);
        assertThat(answerOf(3, revoked)).isEqualTo(ErrorCode.UNAUTHENTICATED);
        cluster.awaitHealthy();
    }

    @Test
    void neitherTheLastAdministratorNorTheCallerCanBeRevoked() throws IOException {
        assertThatThrownBy(() -> users.revoke("admin")).hasMessageContaining("last administrator");
        users.add(AddUser.newBuilder()
                .setIdentity(Identity.newBuilder().setName("deputy").setAdministrator(true))
                .build());
        assertThatThrownBy(() -> users.revoke("admin")).hasMessageContaining("that you are using");
        users.revoke("deputy");
        assertThatThrownBy(() -> users.revoke("nobody")).hasMessageContaining("no such user");
    }

    @Test
    void halfASubtreeIsRefusedSinceItWouldConfineNobody() {
        Identity whole = user("fay").getIdentity().toBuilder()
                .setSubtree(ByteString.copyFromUtf8("/home"))
                .setSubtreeInode(2)
                .build();
        for (Identity.Builder half :
                List.of(whole.toBuilder().clearSubtreeInode(), whole.toBuilder().clearSubtree())) {
            assertThatThrownBy(() ->
                            users.add(AddUser.newBuilder().setIdentity(half).build()))
                    .hasMessageContaining("both its path and its inode");
        }
    }

    @Test
    void anOrdinaryUserManagesNobody() throws IOException {
        try (Cairn dave = Cairn.connect(users.add(user("dave")), ClientOptions.defaults())) {
            Users denied = dave.users();
            List<ThrowingCallable> calls = List.of(
                    denied::list,
                    () -> denied.add(user("eve")),
                    () -> denied.revoke("admin"),
                    () -> denied.invite(BRIEF),
                    denied::withdrawAll);
            calls.forEach(call -> assertThatThrownBy(call).hasMessageContaining("administrator"));
        }
    }

    @Test
    void noRequestMakesANodesCredentialOrAConfinedAdministrator() throws IOException {
        Identity.Builder asked =
                Identity.newBuilder().setName("frank").setNode(true).setInvitation(3);
        Identity given = Identity.parseFrom(
                users.add(AddUser.newBuilder().setIdentity(asked).build()).identity());
        assertThat(given.toBuilder().clearCredential().build())
                .isEqualTo(Identity.newBuilder().setName("frank").build());

        asked.setName("grace").setAdministrator(true).setReadOnly(true);
        assertThatThrownBy(
                        () -> users.add(AddUser.newBuilder().setIdentity(asked).build()))
                .hasMessageContaining("cannot have a subtree or be read-only");
        assertThatThrownBy(() -> users.add(user("two words"))).hasMessageContaining("a name has");
    }

    @Test
    void aTokenServesOneJoinerHoweverOftenThatAsks() throws IOException {
        JoinToken token = JoinToken.parse(users.invite(Duration.ofHours(1)).text());
        Path keyFile = root.resolve("joiner/cluster.key");
        assertThatThrownBy(() -> Joining.redeem(token, "node2", keyFile, TestCluster.PATIENCE))
                .hasMessageContaining("running already");

        for (int attempt = 0; attempt < 2; attempt++) {
            Files.deleteIfExists(keyFile);
            Joining.redeem(token, "node4", keyFile, TestCluster.PATIENCE);
            assertThat(ClusterKey.load(keyFile).material())
                    .isEqualTo(ClusterKey.load(cluster.config(1).keyFile()).material());
        }

        Path other = root.resolve("other/cluster.key");
        assertThatThrownBy(() -> Joining.redeem(token, "node4", other, TestCluster.PATIENCE))
                .hasMessageContaining("used already");
        assertThat(other).doesNotExist();
    }

    @Test
    void aTokenCanBeWithdrawnUntilItIsUsed() throws IOException {
        JoinToken named = users.invite(Duration.ofHours(1));
        JoinToken used = users.invite(Duration.ofHours(1));
        JoinToken forgotten = users.invite(Duration.ofHours(1));

        users.withdraw(named);
        users.withdraw(named);
        assertThatThrownBy(() -> join(named, "node5")).hasMessageContaining("has been withdrawn");
        join(used, "node6");
        assertThatThrownBy(() -> users.withdraw(used)).hasMessageContaining("has been used");

        users.withdrawAll();
        assertThatThrownBy(() -> join(forgotten, "node7")).hasMessageContaining("has been withdrawn");
        join(used, "node6");
        join(users.invite(Duration.ofHours(1)), "node7");
    }

    @Test
    void anotherClustersTokenIsNotSaidToBeWithdrawn() {
        Identity invited = Identity.newBuilder().setInvitation(1).build();
        JoinToken foreign = new JoinToken(ClusterKey.generate().issue(invited, founder.nodes()));

        assertThatThrownBy(() -> users.withdraw(foreign)).hasMessageContaining("another cluster");
    }

    @Test
    void anExpiredTokenIsRefused() throws IOException {
        JoinToken token = users.invite(Duration.ofMillis(1));
        // A live node's name is refused too, without using the token up.
        await().atMost(TestCluster.PATIENCE)
                .untilAsserted(() -> assertThatThrownBy(() ->
                                Joining.redeem(token, "node1", root.resolve("late/cluster.key"), TestCluster.PATIENCE))
                        .hasMessageContaining("has expired"));
    }

    @Test
    void aCredentialRemembersTheNodesThatItDoesNotName() throws IOException {
        Path file = root.resolve("founder.credential");
        founder.save(file);
        ClientOptions options = ClientOptions.defaults().withCredential(file);

        Cairn.connect(options).close();

        assertThat(options.loadCredential().nodes())
                .contains(cluster.config(2).address(), cluster.config(3).address());
    }

    private void join(JoinToken token, String node) throws IOException {
        Joining.redeem(token, node, root.resolve(node).resolve("cluster.key"), TestCluster.PATIENCE);
    }

    private static AddUser user(String name) {
        return AddUser.newBuilder()
                .setIdentity(Identity.newBuilder().setName(name))
                .setNeedsUid(true)
                .build();
    }

    /** Null if the node serves the credential. */
    private ErrorCode answerOf(int node, Credential credential) {
        NodeRequest request =
                NodeRequest.newBuilder().setGetMap(GetMap.getDefaultInstance()).build();
        Endpoint endpoint = Endpoint.of(cluster.config(node).address(), Service.SERVICE_NODE, 0);
        try (Dialer dialer = new Dialer(loop, credential)) {
            return dialer.call(endpoint, request, MapUpdate.parser(), TestCluster.PATIENCE)
                    .handle((_, failure) -> failure == null
                            ? null
                            : CairnException.from(failure).code())
                    .join();
        }
    }
}
