package io.cairn.system;

import static io.cairn.system.Patience.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.cairn.client.Access;
import io.cairn.client.Cairn;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnPath;
import io.cairn.client.CreateOptions;
import io.cairn.client.DirectoryPolicy;
import io.cairn.client.RangeLock;
import io.cairn.client.TrashItem;
import io.cairn.client.check.CheckOptions;
import io.cairn.client.check.Finding;
import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Router;
import io.cairn.client.route.Target;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.map.Births;
import io.cairn.protocol.wire.CreateFile;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.Location;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.MoveDirectory;
import io.cairn.protocol.wire.PlanCreate;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The Java API over two metadata shards. Each test has a directory in either. */
class ShardsTest {
    private static final CairnPath PINNED = CairnPath.of("/pinned");
    private static final int NAMES = 20;

    private static TestCluster cluster;
    private static Cairn a;
    private static Cairn b;
    private static int tests;

    private CairnPath first;
    private CairnPath second;

    @BeforeAll
    static void start(@TempDir Path home) throws IOException {
        cluster = TestCluster.start(home, 1);
        a = cluster.connect();
        b = cluster.connect();
        a.createDirectory(PINNED);
        pin(PINNED, 2);
    }

    @AfterAll
    static void checkAndStop() throws IOException {
        try (TestCluster _ = cluster) {
            List<Finding> findings = new ArrayList<>();
            a.check(CheckOptions.DEFAULT, findings::add);
            assertThat(findings).isEmpty();
        }
    }

    @BeforeEach
    void makeDirectories() throws IOException {
        first = CairnPath.of("/test" + ++tests);
        second = PINNED.resolve(first.name());
        a.createDirectory(first, 0777);
        a.createDirectory(second, 0777);
    }

    @Test
    void aNewFileIsBornInTheShardOfItsName() throws IOException {
        CairnPath file = second.resolve("f");
        write(cluster.connect(), file, "new");

        assertThat(Births.shardOf(b.stat(file).inode())).isEqualTo(2);
        assertThat(b.locate(file).shard()).isEqualTo(2);
        assertThat(b.locate(first).shard()).isEqualTo(1);
        assertThat(b.policy(second).pin()).hasValue(2);
        assertThat(read(b, file)).isEqualTo("new");
    }

    @Test
    void onceTheBordersAreKnownEachRequestGoesStraightToItsShard() throws IOException {
        CairnPath inner = second.resolve("inner");
        a.createDirectory(inner);
        pin(inner, 1);
        try (Cluster raw = cluster.options().connect()) {
            MoveDirectory.Builder split = MoveDirectory.newBuilder()
                    .setPath(ByteString.copyFrom(first.toBytes()))
                    .addAllShards(List.of(1, 2));
            raw.metadata()
                    .change(MetadataRequest.newBuilder().setMoveDirectory(split))
                    .join();
            await().until(() -> shardsAskedToCreate(raw, first, "probe").contains(2));
            shardsAskedToCreate(raw, second, "warm");
            shardsAskedToCreate(raw, inner, "warm");

            assertThat(shardsAskedToCreate(raw, second, "f")).hasSize(NAMES).containsOnly(2);
            assertThat(shardsAskedToCreate(raw, inner, "f")).hasSize(NAMES).containsOnly(1);
            assertThat(shardsAskedToCreate(raw, first, "f")).hasSize(NAMES).containsOnly(1, 2);
        }
    }

    @Test
    void onlyAnAdministratorPinsAndOnlyUpToTheNextShard() throws IOException {
        assertThatThrownBy(() -> a.setPolicy(first, DirectoryPolicy.NONE.withPin(4)))
                .hasMessageContaining("3");
        assertThatThrownBy(() -> a.setPolicy(first.resolve("missing"), DirectoryPolicy.NONE.withPin(3)))
                .isInstanceOfSatisfying(
                        CairnException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.ENOENT));
        Cairn user = user();
        user.createDirectory(first.resolve("own"));
        assertThatThrownBy(() -> user.setPolicy(first.resolve("own"), DirectoryPolicy.NONE.withPin(2)))
                .hasMessageContaining("administrator");

        assertThat(a.status().getShardsCount()).isEqualTo(2);
    }

    @Test
    void filesAndTreesAreRenamedAndLinkedAcrossShards() throws IOException {
        Cairn user = user();
        user.createDirectory(first.resolve("tree"));
        write(user, first.resolve("tree").resolve("f"), "one");
        long inode = b.stat(first.resolve("tree").resolve("f")).inode();

        user.rename(first.resolve("tree"), second.resolve("tree"));
        user.createLink(second.resolve("link"), second.resolve("tree").resolve("f"));
        write(user, second.resolve("g"), "two");
        user.rename(second.resolve("g"), first.resolve("g"));

        assertThat(b.list(first).toList())
                .extracting(entry -> entry.path().name())
                .containsExactly("g");
        assertThat(b.stat(second.resolve("link")).inode()).isEqualTo(inode);
        assertThat(b.stat(second.resolve("link")).links()).isEqualTo(2);
        assertThat(read(user, second.resolve("link"))).isEqualTo("one");
        assertThat(read(user, first.resolve("g"))).isEqualTo("two");
    }

    @Test
    void anOpenFileKeepsItsLockAndWritesWhileItsTreeMoves() throws IOException {
        CairnPath path = first.resolve("f");
        write(a, first.resolve("idle"), "idle");
        try (CairnFile file = a.open(path, Access.CREATE);
                RangeLock _ = file.lock(0, 1, false)) {
            file.write(bytes("before "), 0);
            pin(first, 2);
            file.write(bytes("after"), 7);

            assertThat(read(b, path)).isEqualTo("before after");
            try (CairnFile other = b.open(path, Access.READ_WRITE)) {
                assertThat(other.tryLock(0, 1, false)).isEmpty();
            }
            assertThat(b.locate(first.resolve("idle")).shard()).isEqualTo(2);
        }
        assertThat(read(b, path)).isEqualTo("before after");
    }

    @Test
    void aReaderSeesWritesMadeThroughANameInAnotherShard() throws IOException {
        write(a, first.resolve("f"), "old");
        a.createLink(second.resolve("f"), first.resolve("f"));
        try (CairnFile reader = b.open(first.resolve("f"), Access.READ);
                CairnFile writer = a.open(second.resolve("f"), Access.READ_WRITE)) {
            assertThat(read(reader)).isEqualTo("old");
            writer.write(bytes("newer"), 0);

            assertThat(b.stat(second.resolve("f")).size()).isEqualTo(5);
            assertThat(read(reader)).isEqualTo("newer");
            a.delete(first.resolve("f"));
            a.delete(second.resolve("f"));
            assertThat(read(reader)).isEqualTo("newer");
        }
    }

    @Test
    void usageAndTheTrashCoverBothShards() throws IOException {
        CairnPath inner = first.resolve("inner");
        a.createDirectory(inner);
        pin(inner, 2);
        write(a, first.resolve("f"), "123");
        write(a, inner.resolve("g"), "4567");
        assertThat(b.usage(first).bytes()).isEqualTo(7);

        a.deleteTree(first);
        List<TrashItem> items = new ArrayList<>();
        b.trash().list(first, items::add);
        assertThat(items)
                .extracting(TrashItem::path)
                .containsExactlyInAnyOrder(first, first.resolve("f"), inner, inner.resolve("g"));

        assertThat(b.trash().restore(first).restored()).isEqualTo(4);
        assertThat(read(b, inner.resolve("g"))).isEqualTo("4567");
    }

    @Test
    void theVersionsOfANameAreListedNewestFirstWhicheverShardDeletedThem() throws IOException {
        CairnPath file = first.resolve("f");
        write(a, file, "1");
        a.delete(file);
        pin(first, 2);
        write(a, file, "22");
        a.delete(file);

        List<Long> sizes = new ArrayList<>();
        b.trash().list(file, item -> sizes.add(item.size()));
        assertThat(sizes).containsExactly(2L, 1L);
    }

    @Test
    void theNodeRewritesAndPurgesTheSecondShardsFiles() throws IOException {
        CairnPath file = second.resolve("f");
        write(a, file, "x".repeat(200_000));
        a.setPolicy(second, DirectoryPolicy.NONE.withObjectSize(64 << 10).withTrash(Duration.ZERO));

        assertThat(a.awaitRelayout(second, _ -> {}).isComplete()).isTrue();
        assertThat(b.locate(file).objects()).hasSize(4);
        a.delete(file);
        await().until(() -> a.status().getUsedBytes() < 200_000);
    }

    private static void pin(CairnPath directory, int shard) throws IOException {
        a.setPolicy(directory, DirectoryPolicy.NONE.withPin(shard));
        a.awaitRelayout(directory, _ -> {});
        assertThat(a.locate(directory).shard()).isEqualTo(shard);
    }

    private static List<Integer> shardsAskedToCreate(Cluster raw, CairnPath directory, String prefix) {
        List<Integer> asked = new ArrayList<>();
        for (int i = 0; i < NAMES; i++) {
            Location.Builder at = Location.newBuilder()
                    .setBase(Defaults.ROOT_INODE)
                    .setPath(ByteString.copyFrom(directory.resolve(prefix + i).toBytes()));
            MetadataRequest.Builder plan = MetadataRequest.newBuilder()
                    .setPlanCreate(PlanCreate.newBuilder()
                            .setCreate(CreateFile.newBuilder().setLocation(at)));
            Router router = raw.metadata();
            raw.backend()
                    .submit(() -> router.follow(plan, router.shardOf(Target.of(plan)), shard -> {
                        asked.add(shard);
                        return raw.shard(shard).ask(plan);
                    }))
                    .join();
        }
        return asked;
    }

    private static Cairn user() throws IOException {
        return cluster.connectAs(
                Identity.newBuilder().setName("ann").setUid(1000).setGid(1000).build());
    }

    private static void write(Cairn client, CairnPath path, String text) {
        client.async()
                .writeFile(path, text.getBytes(UTF_8), CreateOptions.DEFAULT)
                .join();
    }

    private static String read(Cairn client, CairnPath path) throws IOException {
        try (InputStream in = client.read(path)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    private static String read(CairnFile file) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(100);
        file.read(buffer, 0);
        return new String(buffer.array(), 0, buffer.position(), UTF_8);
    }

    private static ByteBuffer bytes(String text) {
        return ByteBuffer.wrap(text.getBytes(UTF_8));
    }
}
