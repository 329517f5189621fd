package io.cairn.system;

import static io.cairn.system.Patience.await;
import static io.cairn.system.fault.history.Block.writtenInto;
import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.cli.local.LocalNode;
import io.cairn.client.Access;
import io.cairn.client.Cairn;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnPath;
import io.cairn.client.DirectoryPolicy;
import io.cairn.client.FileStatus;
import io.cairn.client.RecordAppender;
import io.cairn.client.RelayoutProgress;
import io.cairn.client.check.CheckOptions;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Existing files follow a changed policy, on real processes, while they are in use. */
class RelayoutTest {
    private static final int KIB = 1 << 10;
    private static final int BLOCK = 4 * KIB;
    private static final long SEED = Long.getLong("seed", 1);

    private static TestCluster cluster;
    private static Cairn a;
    private static Cairn b;

    private final Random random = new Random(SEED);
    private final AtomicBoolean stop = new AtomicBoolean();

    @BeforeAll
    static void start(@TempDir Path home) throws IOException {
        System.out.println("seed " + SEED);
        cluster = TestCluster.start(home, 3);
        a = cluster.connect();
        b = cluster.connect();
        a.setPolicy(
                CairnPath.ROOT, DirectoryPolicy.NONE.withTrash(Duration.ZERO).withObjectSize(256 * KIB));
    }

    @AfterAll
    static void stopCluster() throws IOException {
        cluster.close();
    }

    @AfterEach
    void nothingIsLeftOnceTheTreeIsDeleted() throws IOException {
        a.deleteTree(CairnPath.of("/t"));
        awaitUsed(0, 0);
    }

    @Test
    @Tag("ci")
    void aBusyTreeGoesToTwoReplicasAndBackThoughTheLeaderDies() throws Exception {
        CairnPath tree = CairnPath.of("/t");
        a.createDirectories(CairnPath.of("/t/deep"));
        Map<CairnPath, byte[]> files = new LinkedHashMap<>();
        for (int i = 0; i < 24; i++) {
            CairnPath path = CairnPath.of((i % 2 == 0 ? "/t/f" : "/t/deep/f") + i);
            files.put(path, put(path, i * 8 * BLOCK));
        }
        Map<CairnPath, byte[]> quiet = Map.copyOf(files);
        CairnPath written = CairnPath.of("/t/written");
        CairnPath log = CairnPath.of("/t/log");
        files.put(written, put(written, 200 * BLOCK));
        put(log, 0);
        Map<Long, byte[]> records = new ConcurrentHashMap<>();

        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            List<Future<?>> users = List.of(
                    threads.submit(() -> keepWriting(written, files.get(written))),
                    threads.submit(() -> keepReading(quiet)),
                    threads.submit(() -> keepAppending(a, log, records)),
                    threads.submit(() -> keepAppending(b, log, records)));
            try {
                a.setPolicy(tree, DirectoryPolicy.NONE.withReplicas(2));
                await().pollInterval(Duration.ofMillis(5))
                        .until(() -> a.relayoutProgress(tree), now -> now.filesDone() > 0 || !now.isRunning());
                LocalNode leader = shardLeader();
                leader.kill();
                awaitReplicas(tree, 2, files.keySet());
                leader.start();
                a.setPolicy(tree, DirectoryPolicy.NONE.withReplicas(3));
                awaitReplicas(tree, 3, files.keySet());
            } finally {
                stop.set(true);
            }
            for (Future<?> user : users) {
                user.get();
            }
        }

        ByteArrayOutputStream appended = new ByteArrayOutputStream();
        new TreeMap<>(records).values().forEach(appended::writeBytes);
        files.put(log, appended.toByteArray());
        for (Map.Entry<CairnPath, byte[]> file : files.entrySet()) {
            assertThat(read(file.getKey())).as("%s", file.getKey()).isEqualTo(file.getValue());
        }
        awaitUsed(3 * files.values().stream().mapToLong(bytes -> bytes.length).sum(), 1024 * KIB);
        assertThat(a.check(CheckOptions.DEFAULT, _ -> {}).damagedFiles()).isZero();
    }

    @Test
    void dataThatSnapshotsShareIsMovedOnceAndCanThenBeWritten() throws IOException {
        CairnPath tree = CairnPath.of("/t/data");
        CairnPath path = CairnPath.of("/t/data/f");
        CairnPath copy = CairnPath.of("/t/copy/f");
        a.createDirectories(tree);
        byte[] before = put(path, 1024 * KIB);
        a.snapshot(tree, CairnPath.of("/t/copy"));
        a.setPolicy(tree, DirectoryPolicy.NONE.withReplicas(2));
        awaitReplicas(tree, 2, Set.of(path, copy));
        awaitUsed(2 * 1024 * KIB, 0);

        // The copy still writes three replicas, so this object has to change pools.
        byte[] after = before.clone();
        Arrays.fill(after, 300 * KIB, 300 * KIB + 5, (byte) 0);
        try (CairnFile file = b.open(copy, Access.READ_WRITE)) {
            file.write(ByteBuffer.allocate(5), 300 * KIB);
        }
        awaitUsed(2 * 1024 * KIB + 3 * 256 * KIB, 0);
        assertThat(read(path)).isEqualTo(before);
        assertThat(read(copy)).isEqualTo(after);
        assertThat(a.check(CheckOptions.DEFAULT, _ -> {}).damagedFiles()).isZero();
    }

    @Test
    void holesAndTimesSurviveAnyLayoutAndAnOldViewReadsOn() throws IOException {
        CairnPath tree = CairnPath.of("/t");
        CairnPath path = CairnPath.of("/t/sparse");
        a.createDirectory(tree);
        byte[] expected = new byte[12_000 * KIB];
        try (CairnFile file = a.open(path, Access.CREATE)) {
            for (int at : new int[] {0, 700 * KIB + 1, 9_000 * KIB}) {
                byte[] bytes = bytes(random, 100 * KIB);
                file.write(ByteBuffer.wrap(bytes), at);
                System.arraycopy(bytes, 0, expected, at, bytes.length);
            }
            file.truncate(expected.length);
        }
        FileStatus before = a.stat(path);

        try (Cairn plain = Cairn.connect(cluster.options().withCaching(false))) {
            for (DirectoryPolicy policy : List.of(
                    DirectoryPolicy.NONE
                            .withObjectSize(192 * KIB)
                            .withStripe(64 * KIB, 5)
                            .withReplicas(2),
                    DirectoryPolicy.NONE.withObjectSize(16_384 * KIB).withoutStriping(),
                    DirectoryPolicy.NONE.withObjectSize(64 * KIB).withReplicas(3))) {
                try (InputStream oldView = plain.read(path)) {
                    a.setPolicy(tree, policy);
                    assertThat(a.awaitRelayout(tree, _ -> {}).isComplete()).isTrue();
                    assertThat(a.policy(path)).isEqualTo(a.policy(tree));
                    long replicas = a.policy(path).replicas().orElseThrow();
                    awaitUsed(replicas * 400 * KIB, replicas * 150 * KIB);
                    assertThat(oldView.readAllBytes()).isEqualTo(expected);
                }
            }
        }
        assertThat(a.stat(path).modified()).isEqualTo(before.modified());
        assertThat(a.stat(path).changed()).isEqualTo(before.changed());
    }

    @Test
    @Tag("slow")
    void randomCallsAgreeWithACopyInMemoryWhileTheLayoutKeepsChanging() throws Exception {
        CairnPath path = CairnPath.of("/t/model");
        a.createDirectory(CairnPath.of("/t"));
        put(path, 0);
        byte[] model = new byte[0];
        try (ExecutorService threads = Executors.newSingleThreadExecutor();
                CairnFile one = a.open(path, Access.READ_WRITE);
                CairnFile other = b.open(path, Access.READ_WRITE)) {
            Future<?> changes = threads.submit(() -> changeLayouts(CairnPath.of("/t"), 40));
            CairnFile file = one;
            while (!changes.isDone()) {
                file = random.nextInt(8) > 0 ? file : file == one ? other : one;
                model = callAtRandom(file, model);
            }
            changes.get();
        }
        assertThat(read(path)).isEqualTo(model);
    }

    private byte[] callAtRandom(CairnFile file, byte[] model) throws IOException {
        int kind = random.nextInt(40);
        int at = kind < 8 ? model.length : random.nextInt(3_000 * KIB);
        int length = 1 + random.nextInt(kind < 8 ? BLOCK : 200 * KIB);
        if (kind == 39) {
            file.truncate(at);
            return Arrays.copyOf(model, at);
        }
        if (kind >= 30) {
            ByteBuffer seen = ByteBuffer.allocate(model.length);
            file.read(seen, 0);
            assertThat(seen.array()).isEqualTo(model);
            return model;
        }
        byte[] bytes = kind % 2 == 0 ? bytes(random, length) : new byte[length];
        if (kind < 8) {
            assertThat(file.append(ByteBuffer.wrap(bytes))).isEqualTo(at);
        } else {
            file.write(ByteBuffer.wrap(bytes), at);
        }
        return writtenInto(model, at, bytes);
    }

    private static Void changeLayouts(CairnPath tree, int times) throws IOException {
        Random own = new Random(SEED);
        for (int i = 0; i < times; i++) {
            a.setPolicy(
                    tree,
                    DirectoryPolicy.NONE
                            .withReplicas(1 + i % 3)
                            .withObjectSize((64 * KIB) << own.nextInt(8))
                            .withStripe(64 * KIB, 1 + own.nextInt(3)));
            RelayoutProgress end = a.awaitRelayout(tree, _ -> {});
            assertThat(end.isComplete()).as("%s", end).isTrue();
        }
        return null;
    }

    /** Each write must show at once through another client's open handle. */
    private Void keepWriting(CairnPath path, byte[] model) throws IOException {
        Random own = new Random(SEED);
        try (CairnFile writer = a.open(path, Access.READ_WRITE);
                CairnFile reader = b.open(path, Access.READ)) {
            while (!stop.get()) {
                int at = own.nextInt(model.length - BLOCK);
                byte[] bytes = bytes(own, BLOCK);
                writer.write(ByteBuffer.wrap(bytes), at);
                System.arraycopy(bytes, 0, model, at, BLOCK);
                ByteBuffer seen = ByteBuffer.allocate(BLOCK);
                reader.read(seen, at);
                assertThat(seen.array()).isEqualTo(bytes);
            }
        }
        return null;
    }

    private Void keepReading(Map<CairnPath, byte[]> files) throws IOException {
        while (!stop.get()) {
            for (Map.Entry<CairnPath, byte[]> file : files.entrySet()) {
                assertThat(read(file.getKey())).isEqualTo(file.getValue());
            }
        }
        return null;
    }

    private Void keepAppending(Cairn client, CairnPath log, Map<Long, byte[]> records) throws IOException {
        Random own = new Random(SEED + (client == a ? 1 : 2));
        try (RecordAppender appender = client.appender(log)) {
            while (!stop.get()) {
                byte[] record = bytes(own, 1 + own.nextInt(2 * KIB));
                assertThat(records.put(appender.append(record), record)).isNull();
            }
        }
        return null;
    }

    private static void awaitReplicas(CairnPath tree, int replicas, Set<CairnPath> files) throws IOException {
        RelayoutProgress end = a.awaitRelayout(tree, _ -> {});
        assertThat(end.isComplete()).as("%s", end).isTrue();
        for (CairnPath file : files) {
            assertThat(a.policy(file).replicas()).hasValue(replicas);
        }
    }

    private static void awaitUsed(long bytes, long slack) {
        await().untilAsserted(() -> assertThat(a.status().getUsedBytes()).isBetween(bytes - slack, bytes + slack));
    }

    private static LocalNode shardLeader() throws IOException {
        String name = await().until(
                        () -> a.status().getShardsList(),
                        shards -> !shards.isEmpty()
                                && !shards.getFirst().getLeader().isEmpty())
                .getFirst()
                .getLeader();
        return cluster.nodes().stream()
                .filter(node -> node.name().equals(name))
                .findAny()
                .orElseThrow();
    }

    private byte[] put(CairnPath path, int length) throws IOException {
        byte[] bytes = bytes(random, length);
        try (OutputStream out = a.create(path)) {
            out.write(bytes);
        }
        return bytes;
    }

    private static byte[] read(CairnPath path) throws IOException {
        try (InputStream in = b.read(path)) {
            return in.readAllBytes();
        }
    }

    private static byte[] bytes(Random random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }
}
