package io.cairn.system.mount;

import static io.cairn.system.Patience.await;
import static io.cairn.system.Refusals.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.Empty;
import io.cairn.cli.local.LocalNode;
import io.cairn.client.Access;
import io.cairn.client.AttributeChange;
import io.cairn.client.Cairn;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnOutputStream;
import io.cairn.client.CairnPath;
import io.cairn.client.CreateOptions;
import io.cairn.client.DirectoryPolicy;
import io.cairn.client.RecordAppender;
import io.cairn.client.check.CheckOptions;
import io.cairn.client.cluster.Chains;
import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.Pass;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.layout.Generations;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.map.ClusterMap;
import io.cairn.protocol.transport.Dialer;
import io.cairn.protocol.transport.Endpoint;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.wire.Acquire;
import io.cairn.protocol.wire.Claim;
import io.cairn.protocol.wire.CutObject;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.Location;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Mutation;
import io.cairn.protocol.wire.ObjectData;
import io.cairn.protocol.wire.Open;
import io.cairn.protocol.wire.ReadObject;
import io.cairn.protocol.wire.Service;
import io.cairn.protocol.wire.StorageRequest;
import io.cairn.protocol.wire.Surrender;
import io.cairn.protocol.wire.Token;
import io.cairn.system.MountProcess;
import io.cairn.system.TestCluster;
import io.cairn.system.command.Shell;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Ada, whose credential reaches {@code /home/ada}, on a real cluster of one node. */
class AccessTest {
    private static final CairnPath HOME = CairnPath.of("/home/ada");
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final int UID = 1000;

    @TempDir
    static Path directory;

    private static TestCluster cluster;
    private static Cairn root;
    private static Identity identity;
    private static Cairn ada;

    @BeforeAll
    static void start() throws IOException {
        cluster = TestCluster.start(directory.resolve("cluster"), 1);
        root = cluster.connect();
        root.createDirectories(HOME);
        root.setAttributes(HOME, AttributeChange.NONE.uid(UID));
        identity = Identity.newBuilder()
                .setName("ada")
                .setUid(UID)
                .setGid(UID)
                .setSubtree(ByteString.copyFrom(HOME.toBytes()))
                .setSubtreeInode(root.stat(HOME).inode())
                .build();
        ada = cluster.connectAs(identity);
    }

    @AfterAll
    static void stop() throws IOException {
        cluster.close();
    }

    /** A snapshot voids the writers' tokens, and a node's restart all of them. */
    @Test
    void ordinaryWorkGoesOnOverRenewalsEvenInFilesThatHaveLostTheirPathAndMode() throws IOException {
        CairnPath work = HOME.resolve("work");
        ada.createDirectory(work);
        write(ada, work.resolve("kept"), "first");
        try (CairnFile file = ada.open(work.resolve("file"), Access.CREATE);
                RecordAppender log = ada.appender(work.resolve("log"));
                CairnOutputStream unborn = ada.create(work.resolve("unborn"));
                CairnFile reading = ada.open(work.resolve("kept"), Access.READ)) {
            file.write(ByteBuffer.wrap("one two".getBytes(UTF_8)), 0);
            log.append("a".getBytes(UTF_8));
            ada.snapshot(work, HOME.resolve("before"));
            log.append("b".getBytes(UTF_8));
            root.rename(work.resolve("file"), CairnPath.of("/moved"));
            root.setAttributes(
                    CairnPath.of("/moved"), AttributeChange.NONE.uid(0).mode(0));
            ada.delete(work.resolve("kept"));

            LocalNode node = cluster.nodes().getFirst();
            node.kill();
            node.start();

            ByteBuffer bytes = ByteBuffer.allocate(5);
            reading.read(bytes, 0);
            assertThat(bytes.array()).asString(UTF_8).isEqualTo("first");
            unborn.write("late".getBytes(UTF_8));
            log.append("c".getBytes(UTF_8));
            file.write(ByteBuffer.wrap("ONE".getBytes(UTF_8)), 0);
            file.truncate(5);
        }
        ada.trash().restore(work.resolve("kept"));
        ada.truncate(work.resolve("kept"), 3);

        assertThat(read(root, CairnPath.of("/moved"))).isEqualTo("ONE t");
        assertThat(read(ada, work.resolve("log"))).isEqualTo("abc");
        assertThat(read(ada, work.resolve("unborn"))).isEqualTo("late");
        assertThat(read(ada, work.resolve("kept"))).isEqualTo("fir");
        assertThat(read(ada, HOME.resolve("before/file"))).isEqualTo("one two");
        assertThat(read(ada, HOME.resolve("before/log"))).isEqualTo("a");
    }

    @Test
    void storageWantsATokenAndASnapshotsIsGoodOnlyForWhatItShows() throws IOException {
        CairnPath source = HOME.resolve("source");
        write(ada, source, "old");
        try (Cluster raw = connect(identity)) {
            Acquire.Builder acquire =
                    Acquire.newBuilder().setInode(ada.stat(source).inode()).setNeed(Claim.CLAIM_WRITE);
            MetadataReply claimed = raw.metadata()
                    .change(MetadataRequest.newBuilder().setAcquire(acquire))
                    .join();
            raw.metadata()
                    .change(MetadataRequest.newBuilder()
                            .setSurrender(Surrender.newBuilder().setInode(acquire.getInode())))
                    .join();
            ObjectId frozen = Generations.own(claimed.getContent(), 0);
            assertThat(refusal(cut(raw, claimed.getToken(), frozen))).isNull();

            ada.snapshot(source, HOME.resolve("copy"));
            // A snapshot does not wait for a node that is slow to answer.
            await().until(() -> refusal(cut(raw, claimed.getToken(), frozen)) == ErrorCode.ESTALE);

            try (CairnFile file = ada.open(source, Access.WRITE)) {
                file.write(ByteBuffer.wrap("new".getBytes(UTF_8)), 0);
            }
            ObjectId later = Generations.shown(open(raw, source).getContent(), 0);
            Token ofCopy = open(raw, HOME.resolve("copy")).getToken();

            assertThat(refusal(read(raw, ofCopy, frozen))).isNull();
            assertThat(refusal(read(raw, Token.getDefaultInstance(), frozen))).isEqualTo(ErrorCode.EACCES);
            assertThat(refusal(read(raw, ofCopy, later))).isEqualTo(ErrorCode.EACCES);
            assertThat(refusal(cut(raw, ofCopy, frozen))).isEqualTo(ErrorCode.EACCES);
        }
    }

    @Test
    void aDiskSendsNoByteThatATruncateHasHidden() throws IOException {
        for (int size : List.of(100, 300_000)) {
            CairnPath copy = HOME.resolve("short" + size);
            write(root, CairnPath.of("/long" + size), "x".repeat(size));
            root.snapshot(CairnPath.of("/long" + size), copy);
            root.truncate(copy, size - 50);
            assertThat(read(ada, copy)).isEqualTo("x".repeat(size - 50));

            try (Cluster raw = connect(identity);
                    Dialer dialer = new Dialer(raw.loop(), Credential.load(cluster.issue(identity)))) {
                MetadataReply opened = open(raw, copy);
                ObjectId object = Generations.shown(opened.getContent(), 0);
                ClusterMap map = raw.fetchMap().join();
                Group group = map.groupOf(object);
                long disk = Chains.serving(group).getFirst();
                StorageRequest request = StorageRequest.newBuilder()
                        .setGroup(group.getId())
                        .setChainVersion(group.getVersion())
                        .setToken(opened.getToken())
                        .setRead(ReadObject.newBuilder()
                                .setObject(Chains.nameOf(object))
                                .setLength(size - 50))
                        .build();
                ByteBuf sent = dialer.call(
                                Endpoint.of(map.nodeOf(disk), Service.SERVICE_STORAGE, disk),
                                request,
                                List.of(),
                                ObjectData.parser(),
                                PATIENCE)
                        .join()
                        .payload();

                assertThat(sent.readableBytes()).isEqualTo(size - 50);
                sent.release();
            }
        }
    }

    @Test
    void aReadOnlyCredentialReadsAndChangesNothing() throws IOException {
        CairnPath path = HOME.resolve("report");
        write(ada, path, "text");
        Cairn reader = cluster.connectAs(identity.toBuilder().setReadOnly(true).build());

        assertThat(read(reader, path)).isEqualTo("text");
        assertFails(ErrorCode.EROFS, () -> reader.open(path, Access.WRITE));
        assertFails(ErrorCode.EROFS, () -> reader.setPolicy(HOME, DirectoryPolicy.NONE.withReplicas(1)));
    }

    @Test
    void anOrdinaryUserGetsHealthAndSpaceButNoAdministratorsViewOrAction() throws Exception {
        assertThat(ada.status().getNodesList()).isEmpty();
        assertFails(ErrorCode.EPERM, () -> ada.check(CheckOptions.DEFAULT, _ -> {}));
        assertFails(ErrorCode.EPERM, () -> ada.setPolicy(HOME, DirectoryPolicy.NONE.withQuota(1)));
        assertThat(new Shell(directory).ok("cairn --credential " + cluster.issue(identity) + " df"))
                .contains("Live data");

        EventLoop loop = EventLoops.start("test");
        try (Dialer dialer = new Dialer(loop, Credential.load(cluster.issue(identity)))) {
            for (Service service : List.of(
                    Service.SERVICE_MANAGER,
                    Service.SERVICE_RAFT,
                    Service.SERVICE_HEARTBEAT,
                    Service.SERVICE_TOKENS,
                    Service.SERVICE_RELAY,
                    Service.SERVICE_WATCH)) {
                Endpoint unit = Endpoint.of(
                        cluster.nodes().getFirst().address(), service, service == Service.SERVICE_RELAY ? 1 : 0);
                assertThat(refusal(dialer.call(unit, Empty.getDefaultInstance(), Empty.parser(), PATIENCE)))
                        .as("%s", service)
                        .isEqualTo(ErrorCode.EPERM);
            }
        } finally {
            EventLoops.stop(loop);
        }
    }

    @Test
    void aMountShowsTheSubtreeAsItsRoot() throws Exception {
        MountProcess.requireRoot();
        try (MountProcess _ = MountProcess.launch(directory.resolve("m"), cluster.issue(identity), 0)
                .awaitMounted()) {
            Shell shell = new Shell(directory);
            shell.ok("mkdir m/d; echo hello > m/d/f; mv m/d/f m/f; test ! -e m/made");
            ada.snapshot(HOME.resolve("f"), HOME.resolve("made"));

            assertThat(shell.ok("""
                    exec 3< m/f
                    echo again >> m/f
                    truncate -s 9 m/f
                    rm m/f
                    cat m/made - <&3
                    """)).isEqualTo("hello\nhello\naga");
            assertThat(ada.stat(HOME.resolve("d")).uid()).isEqualTo(UID);
        }
    }

    private static Cluster connect(Identity user) throws IOException {
        return Cluster.connect(Credential.load(cluster.issue(user)), PATIENCE, false);
    }

    private static MetadataReply open(Cluster raw, CairnPath path) {
        Open.Builder open =
                Open.newBuilder().setLocation(Location.newBuilder().setPath(ByteString.copyFrom(path.toBytes())));
        return raw.metadata().ask(MetadataRequest.newBuilder().setOpen(open)).join();
    }

    private static CompletableFuture<?> read(Cluster raw, Token token, ObjectId object) {
        return raw.backend()
                .readObject(showing(token), object, 0, 3)
                .thenAccept(found -> found.data().release());
    }

    /** It shortens nothing. */
    private static CompletableFuture<?> cut(Cluster raw, Token token, ObjectId object) {
        CutObject.Builder cut =
                CutObject.newBuilder().setObject(Chains.nameOf(object)).setLength(Integer.MAX_VALUE);
        return raw.backend()
                .mutate(showing(token), object, Mutation.newBuilder().setCut(cut), Unpooled.EMPTY_BUFFER);
    }

    /** Never renews, and gives {@code ESTALE} where a client would. */
    private static Pass showing(Token token) {
        return new Pass() {
            @Override
            public <T> CompletableFuture<T> show(Need need, Function<Token, CompletableFuture<T>> attempt) {
                CompletableFuture<T> tried = attempt.apply(token);
                return tried.exceptionallyCompose(
                        thrown -> CairnException.from(thrown).code() == ErrorCode.STALE_TOKEN
                                ? Futures.failed(ErrorCode.ESTALE, "expired")
                                : tried);
            }
        };
    }

    private static ErrorCode refusal(CompletableFuture<?> call) {
        return call.handle((_, thrown) ->
                        thrown == null ? null : CairnException.from(thrown).code())
                .join();
    }

    private static void write(Cairn client, CairnPath path, String text) {
        client.async()
                .writeFile(path, text.getBytes(UTF_8), CreateOptions.DEFAULT)
                .join();
    }

    private static String read(Cairn client, CairnPath path) {
        return new String(client.async().readFile(path).join(), UTF_8);
    }
}
