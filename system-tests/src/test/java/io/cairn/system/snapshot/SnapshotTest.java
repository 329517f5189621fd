package io.cairn.system.snapshot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cairn.cli.local.LocalNode;
import io.cairn.client.Access;
import io.cairn.client.Cairn;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnInputStream;
import io.cairn.client.CairnOutputStream;
import io.cairn.client.CairnPath;
import io.cairn.client.CreateOptions;
import io.cairn.client.DirectoryPolicy;
import io.cairn.client.check.CheckOptions;
import io.cairn.client.check.Finding;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.system.TestCluster;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Snapshots through the Java API, on three nodes. Each test ends by deleting everything, which must free all space. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SnapshotTest {
    private static final Duration PATIENCE = Duration.ofSeconds(90);
    private static final int OBJECT = 64 << 10;
    private static final CairnPath TOP = CairnPath.of("/top");
    private static final CairnPath LIVE = TOP.resolve("live");

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private TestCluster cluster;
    private Cairn a;
    private Cairn b;

    @BeforeAll
    void start(@TempDir Path home) throws IOException {
        cluster = TestCluster.start(home, 3);
        a = cluster.connect();
        b = cluster.connect();
    }

    @AfterAll
    void stop() throws IOException {
        threads.shutdownNow();
        cluster.close();
    }

    @BeforeEach
    void makeTree() throws IOException {
        a.createDirectories(LIVE);
        a.setPolicy(TOP, DirectoryPolicy.NONE.withObjectSize(OBJECT).withTrash(Duration.ofDays(1)));
    }

    @AfterEach
    void checkAndDeleteEverything() throws IOException {
        List<Finding> findings = new ArrayList<>();
        a.check(CheckOptions.DEFAULT.verifyingData(), findings::add);
        a.deleteTree(TOP);
        a.trash().empty();
        a.check(CheckOptions.DEFAULT, findings::add);
        assertThat(findings).isEmpty();
        await().atMost(PATIENCE).until(() -> a.status().getUsedBytes() == 0);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void randomWritesAppendsTruncatesAndSnapshotsAgreeWithCopiesInMemory(boolean striped) throws IOException {
        if (striped) {
            a.setPolicy(LIVE, DirectoryPolicy.NONE.withObjectSize(2 * OBJECT).withStripe(OBJECT, 3));
        }
        long seed = Long.getLong("seed", 1);
        Random random = new Random(seed);
        Map<CairnPath, byte[]> expected = new LinkedHashMap<>(Map.of(LIVE.resolve("0"), new byte[0]));
        a.create(LIVE.resolve("0")).close();
        for (int step = 1; step < 100; step++) {
            CairnPath path = List.copyOf(expected.keySet()).get(random.nextInt(expected.size()));
            Cairn cairn = random.nextBoolean() ? a : b;
            byte[] before = expected.get(path);
            int position = random.nextInt(8 * OBJECT);
            byte[] bytes = randomBytes(random, 1 + random.nextInt(random.nextBoolean() ? 500 : 3 * OBJECT));
            switch (random.nextInt(8)) {
                case 0, 1, 2, 3 -> {
                    try (CairnFile file = cairn.open(path, Access.WRITE)) {
                        if (random.nextInt(3) == 0) {
                            position = (int) file.append(ByteBuffer.wrap(bytes));
                        } else {
                            file.write(ByteBuffer.wrap(bytes), position);
                        }
                    }
                    expected.put(path, with(before, position, bytes));
                }
                case 4 -> {
                    cairn.truncate(path, position);
                    expected.put(path, Arrays.copyOf(before, position));
                }
                default -> {
                    cairn.snapshot(path, LIVE.resolve("" + step));
                    expected.put(LIVE.resolve("" + step), before);
                    if (expected.size() > 4) {
                        CairnPath victim = List.copyOf(expected.keySet()).get(random.nextInt(expected.size()));
                        cairn.delete(victim);
                        expected.remove(victim);
                    }
                }
            }
            for (Map.Entry<CairnPath, byte[]> file : expected.entrySet()) {
                assertThat(Arrays.mismatch(contentOf(file.getKey()), file.getValue()))
                        .as("step %d of seed %d", step, seed)
                        .isEqualTo(-1);
            }
        }
    }

    @Test
    void anOpenReaderSeesEveryWriteThatFollowsASnapshot() throws IOException {
        CairnPath path = LIVE.resolve("read");
        a.async().writeFile(path, new byte[100], CreateOptions.DEFAULT).join();
        try (CairnFile reader = a.open(path, Access.READ);
                CairnFile writer = b.open(path, Access.WRITE)) {
            for (byte mark = 1; mark < 10; mark++) {
                writer.write(ByteBuffer.wrap(new byte[] {mark}), 5);
                ByteBuffer seen = ByteBuffer.allocate(1);
                reader.read(seen, 5);
                assertThat(seen.get(0)).isEqualTo(mark);
                b.snapshotReadOnly(LIVE, TOP.resolve("at" + mark));
            }
        }
        assertThat(contentOf(TOP.resolve("at3").resolve("read"))[5]).isEqualTo((byte) 3);
        a.deleteTree(TOP.resolve("at3"));
        a.trash().restore(TOP.resolve("at3"));
        assertThatThrownBy(() -> a.deleteTree(TOP.resolve("at3").resolve("read")))
                .hasMessageContaining("read-only");
    }

    @Test
    void aCopyThatAReplicaMissedIsWholeThereOnceItIsBack() throws Exception {
        a.setPolicy(LIVE, DirectoryPolicy.NONE.withObjectSize(16 << 20));
        CairnPath path = LIVE.resolve("large");
        byte[] bytes = randomBytes(new Random(1), (11 << 20) + 5);
        try (CairnOutputStream out = a.create(path)) {
            out.write(bytes);
        }
        a.snapshot(path, TOP.resolve("large"));
        LocalNode absent = node(a.locate(path).objects().getFirst().nodes().getLast());
        absent.kill();
        try (CairnFile file = a.open(path, Access.WRITE)) {
            file.write(ByteBuffer.allocate(3), 7 << 20);
        }
        restart(absent);

        assertThat(Arrays.mismatch(contentOf(path), with(bytes, 7 << 20, new byte[3])))
                .isEqualTo(-1);
        assertThat(Arrays.mismatch(contentOf(TOP.resolve("large")), bytes)).isEqualTo(-1);
        assertThat(a.locate(TOP.resolve("large")).objects().getFirst().shared()).isTrue();
    }

    @Test
    @Tag("ci")
    void snapshotsUnderWritersAppendersAndRenamesAreStatesThatExistedAlsoWhenTheLeaderDies() throws Exception {
        // Ballast, which sorts first and so is copied first.
        CairnPath ballast = LIVE.resolve("0");
        a.createDirectory(ballast);
        IntStream.range(0, 500)
                .mapToObj(i -> a.async().createDirectory(ballast.resolve("" + i), 0755))
                .toList()
                .forEach(CompletableFuture::join);
        List<Relay> relays = List.of(new Relay(LIVE, 'x', a, b), new Relay(LIVE, 'y', b, a));
        List<Future<?>> running =
                relays.stream().<Future<?>>map(threads::submit).toList();
        List<CairnPath> snapshots = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            for (int r = 0; r < relays.size(); r++) {
                relays.get(r).awaitRound(running.get(r));
            }
            LocalNode leader = node(a.status().getShards(0).getLeader());
            snapshots.add(TOP.resolve("at" + i));
            a.snapshotReadOnly(LIVE, snapshots.getLast());
            if (i == 3) {
                leader.kill();
                restart(leader);
            }
        }
        relays.forEach(Relay::stop);
        for (Future<?> relay : running) {
            relay.get();
        }

        byte[] log = contentOf(LIVE.resolve(Relay.LOG));
        for (CairnPath snapshot : snapshots) {
            byte[] logThen = contentOf(snapshot.resolve(Relay.LOG));
            assertThat(Arrays.mismatch(log, logThen)).isIn(-1, logThen.length);
            for (Relay relay : relays) {
                relay.assertConsistent(b, snapshot, logThen);
            }
        }
    }

    private LocalNode node(String name) throws IOException {
        return cluster.nodes().stream()
                .filter(node -> node.name().equals(name))
                .findAny()
                .orElseThrow();
    }

    private void restart(LocalNode node) throws IOException {
        await().atMost(PATIENCE)
                .ignoreExceptions()
                .until(() -> a.status().getHealth() == ClusterStatus.Health.DEGRADED);
        node.start();
        await().atMost(PATIENCE).ignoreExceptions().until(() -> a.status().getHealth() == ClusterStatus.Health.OK);
    }

    private byte[] contentOf(CairnPath path) throws IOException {
        try (CairnInputStream in = b.read(path)) {
            return in.readAllBytes();
        }
    }

    private static byte[] randomBytes(Random random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    private static byte[] with(byte[] before, int position, byte[] bytes) {
        byte[] after = Arrays.copyOf(before, Math.max(before.length, position + bytes.length));
        System.arraycopy(bytes, 0, after, position, bytes.length);
        return after;
    }
}
