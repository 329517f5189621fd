package io.cairn.system;

import static io.cairn.system.fault.history.Block.writtenInto;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cairn.client.Access;
import io.cairn.client.Cairn;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnInputStream;
import io.cairn.client.CairnOutputStream;
import io.cairn.client.CairnPath;
import io.cairn.client.CreateOptions;
import io.cairn.client.DirectoryPolicy;
import io.cairn.client.Follower;
import io.cairn.client.RangeLock;
import io.cairn.client.RecordAppender;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Clients of the Java API that use one file at once. */
class SharingTest {
    private static final int OBJECT = 64 << 10;
    private static final CairnPath SMALL = CairnPath.of("/small");
    private static final CairnPath STRIPED = CairnPath.of("/striped");

    private static TestCluster cluster;
    private static Cairn a;
    private static Cairn b;
    private static ExecutorService threads;

    @BeforeAll
    static void start(@TempDir Path home) throws IOException {
        cluster = TestCluster.start(home, 1);
        a = cluster.connect();
        b = cluster.connect();
        threads = Executors.newCachedThreadPool();
        a.createDirectory(SMALL);
        a.setPolicy(SMALL, DirectoryPolicy.NONE.withObjectSize(OBJECT));
        a.createDirectory(STRIPED);
        a.setPolicy(STRIPED, DirectoryPolicy.NONE.withObjectSize(2 * OBJECT).withStripe(OBJECT, 3));
    }

    @AfterAll
    static void stop() throws IOException {
        threads.shutdownNow();
        cluster.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/model", "/small/model", "/striped/model"})
    void randomCallsOfTwoClientsAgreeWithACopyInMemory(String name) throws IOException {
        long seed = Long.getLong("seed", 1);
        Random random = new Random(seed);
        CairnPath path = CairnPath.of(name);
        byte[] expected = new byte[0];
        try (CairnFile one = a.open(path, Access.CREATE);
                CairnFile other = b.open(path, Access.READ_WRITE)) {
            CairnFile file = one;
            for (int step = 0; step < 400; step++) {
                file = random.nextInt(6) > 0 ? file : file == one ? other : one;
                int position = random.nextInt(10 * OBJECT);
                byte[] bytes = new byte[1 + random.nextInt(random.nextBoolean() ? 500 : 5 * OBJECT)];
                random.nextBytes(bytes);
                switch (random.nextInt(10)) {
                    case 0, 1, 2 -> {
                        file.write(ByteBuffer.wrap(bytes), position);
                        expected = writtenInto(expected, position, bytes);
                    }
                    case 3, 4 -> {
                        assertThat(file.append(ByteBuffer.wrap(bytes))).isEqualTo(expected.length);
                        expected = writtenInto(expected, expected.length, bytes);
                    }
                    case 5 -> {
                        file.truncate(position);
                        expected = Arrays.copyOf(expected, position);
                    }
                    case 6 -> file.sync();
                    case 7 ->
                        assertThat(
                                        random.nextBoolean()
                                                ? file.status().size()
                                                : a.stat(path).size())
                                .isEqualTo(expected.length);
                    default -> {
                        int end = Math.max(position, Math.min(expected.length, position + bytes.length));
                        byte[] wanted = position < end ? Arrays.copyOfRange(expected, position, end) : new byte[0];
                        assertThat(Arrays.mismatch(read(file, position, bytes.length), wanted))
                                .as("step %d of seed %d", step, seed)
                                .isEqualTo(-1);
                    }
                }
            }
        }
        assertThat(Arrays.mismatch(contentOf(path), expected)).isEqualTo(-1);
    }

    @Test
    void aStreamNeverServesBytesThatWereOverwrittenSinceItReadAhead() throws IOException {
        CairnPath path = CairnPath.of("/ahead");
        a.async().writeFile(path, new byte[100], CreateOptions.DEFAULT).join();
        try (CairnInputStream in = a.read(path);
                CairnFile writer = b.open(path, Access.WRITE)) {
            for (int i = 0; i < 20; i++) {
                writer.write(ByteBuffer.wrap(new byte[] {7}), 2 * i + 1);
                assertThat(in.readNBytes(2)).containsExactly(0, 7);
            }
        }
    }

    @Test
    void writesAndReadsAcrossAnObjectBorderNeverMix() throws Exception {
        CairnPath path = SMALL.resolve("border");
        a.async().writeFile(path, new byte[2 * OBJECT], CreateOptions.DEFAULT).join();
        List<Future<?>> clients = new ArrayList<>();
        for (Cairn cairn : List.of(a, a, b, b)) {
            byte[] mine = new byte[2000];
            Arrays.fill(mine, (byte) (1 + clients.size()));
            clients.add(threads.submit(() -> {
                try (CairnFile file = cairn.open(path, Access.READ_WRITE)) {
                    for (int i = 0; i < 40; i++) {
                        file.write(ByteBuffer.wrap(mine), OBJECT - 1000);
                        byte[] seen = read(file, OBJECT - 1000, 2000);
                        assertThat(seen).hasSize(2000).containsOnly(seen[0]);
                    }
                }
                return null;
            }));
        }
        for (Future<?> client : clients) {
            client.get();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"/small/log", "/striped/log"})
    void recordsOfManyAppendersLieEndToEndAtTheirOffsetsAndReachAFollower(String name) throws Exception {
        CairnPath path = CairnPath.of(name);
        Map<Long, byte[]> records = new ConcurrentHashMap<>();
        a.appender(path).close();
        List<Future<?>> appenders = new ArrayList<>();
        for (Cairn cairn : List.of(a, a, b, cluster.connect())) {
            Random random = new Random(appenders.size());
            appenders.add(threads.submit(() -> {
                try (RecordAppender appender = cairn.appender(path)) {
                    for (int i = 0; i < 20; i++) {
                        IntStream.range(0, 1 + random.nextInt(8))
                                .mapToObj(_ -> {
                                    byte[] record = new byte[1 + random.nextInt(appender.maxRecordBytes())];
                                    random.nextBytes(record);
                                    return appender.appendAsync(record)
                                            .thenAccept(offset -> records.put(offset, record));
                                })
                                .toList()
                                .forEach(CompletableFuture::join);
                    }
                }
                return null;
            }));
        }
        try (Follower follower = b.follow(path, 0)) {
            byte[] early = follower.readNBytes(10 * OBJECT);
            for (Future<?> appender : appenders) {
                appender.get();
            }
            byte[] expected = new byte[0];
            for (Map.Entry<Long, byte[]> record : new TreeMap<>(records).entrySet()) {
                assertThat(record.getKey()).isEqualTo(expected.length);
                expected = writtenInto(expected, expected.length, record.getValue());
            }
            assertThat(Arrays.mismatch(contentOf(path), expected)).isEqualTo(-1);
            byte[] followed = writtenInto(early, early.length, follower.readNBytes(expected.length - early.length));
            assertThat(Arrays.mismatch(followed, expected)).isEqualTo(-1);
        }
    }

    @Test
    void anOversizedRecordIsRefusedAndTheNextOneLands() throws IOException {
        try (RecordAppender appender = a.appender(SMALL.resolve("oversized"))) {
            assertThatThrownBy(() -> appender.append(new byte[OBJECT / 4 + 1])).hasMessageContaining("at most 16384");
            assertThat(appender.append(new byte[OBJECT / 4])).isZero();
        }
    }

    @Test
    void aFollowerIsToldOfATruncateAndEndsWhenItIsClosed() throws Exception {
        CairnPath path = CairnPath.of("/followed");
        a.async().writeFile(path, new byte[3], CreateOptions.DEFAULT).join();
        try (Follower follower = b.follow(path, 3)) {
            a.truncate(path, 1);
            assertThatThrownBy(follower::read).hasMessageContaining("truncated");
        }
        Follower follower = b.follow(path, 1);
        Future<Integer> waiting = threads.submit(() -> follower.read());
        follower.close();
        assertThat(waiting.get()).isEqualTo(-1);
    }

    @Test
    void lazyWritersSeeEachOtherAfterPropagateAndSynchronize() throws IOException {
        CairnPath path = CairnPath.of("/lazy");
        try (CairnFile one = a.openLazy(path, Access.CREATE);
                CairnFile other = b.openLazy(path, Access.CREATE)) {
            one.write(ByteBuffer.wrap(new byte[] {1, 1}), 0);
            other.write(ByteBuffer.wrap(new byte[] {2, 2}), 2);
            one.write(ByteBuffer.wrap(new byte[] {3}), 5);
            assertThat(read(one, 5, 1)).containsExactly(3);
            one.propagate();
            other.synchronize();
            one.synchronize();
            assertThat(read(one, 0, 9)).isEqualTo(read(other, 0, 9)).containsExactly(1, 1, 2, 2, 0, 3);
        }
    }

    @Test
    void aLockKeepsOthersOutOfItsRangeUntilItsFileIsClosed() throws Exception {
        CairnPath path = CairnPath.of("/locked");
        try (CairnFile other = b.open(path, Access.CREATE)) {
            Future<RangeLock> waiting;
            try (CairnFile one = a.open(path, Access.READ_WRITE)) {
                one.lock(0, 10, false);
                assertThat(other.tryLock(9, 1, true)).isEmpty();
                assertThat(one.tryLock(9, 1, true)).isEmpty();
                assertThat(other.tryLock(10, Long.MAX_VALUE, false)).isPresent();
                waiting = threads.submit(() -> other.lock(0, 1, false));
            }
            waiting.get().close();
        }
    }

    @Test
    void aClientThatIdlesAfterItsFirstCallStillHearsRecalls() throws IOException {
        CairnPath path = CairnPath.of("/idle");
        try (CairnFile idle = cluster.connect().open(path, Access.CREATE)) {
            assertThat(b.stat(path).size()).isZero();
            idle.write(ByteBuffer.wrap(new byte[] {1}), 0);
        }
        assertThat(contentOf(path)).containsExactly(1);
    }

    @Test
    void anInterruptedWaitLeavesNoLockBehindItsClosedFile() throws Exception {
        CairnPath path = CairnPath.of("/interrupted");
        try (CairnFile one = a.open(path, Access.CREATE)) {
            RangeLock first = one.lock(0, 1, false);
            CairnFile other = b.open(path, Access.READ_WRITE);
            Thread.currentThread().interrupt();
            assertThatThrownBy(() -> other.lock(0, 1, false)).isInstanceOf(InterruptedIOException.class);
            assertThat(Thread.interrupted()).isTrue();
            other.close();
            first.close();
            assertThat(one.tryLock(0, 1, false)).isPresent();
        }
    }

    @Test
    void anAppendingStreamContinuesAtTheEnd() throws IOException {
        CairnPath path = CairnPath.of("/continued");
        a.async().writeFile(path, new byte[] {1, 2}, CreateOptions.DEFAULT).join();
        try (CairnOutputStream out = b.append(path)) {
            out.write(3);
        }
        assertThat(contentOf(path)).containsExactly(1, 2, 3);
    }

    @Test
    void anAppendingStreamIsRefusedWhileAnyOtherStreamWrites() throws IOException {
        CairnPath path = CairnPath.of("/one-stream");
        try (CairnOutputStream creator = a.create(path)) {
            creator.write(1);
            creator.sync();
            assertBusy(path);
            creator.write(2);
        }
        try (CairnOutputStream _ = b.append(path)) {
            assertBusy(path);
        }
        try (CairnOutputStream out = a.append(path)) {
            out.write(3);
        }
        assertThat(contentOf(path)).containsExactly(1, 2, 3);

        CairnOutputStream visible = a.createVisible(path, CreateOptions.DEFAULT.replacing());
        assertBusy(path);
        visible.close();
        b.append(path).close();
    }

    private static void assertBusy(CairnPath path) {
        for (Cairn client : List.of(a, b)) {
            assertThatThrownBy(() -> client.append(path)).hasMessageContaining("another stream is writing it");
        }
    }

    private static byte[] read(CairnFile file, long position, int length) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(length);
        file.read(bytes, position);
        return Arrays.copyOf(bytes.array(), bytes.position());
    }

    private static byte[] contentOf(CairnPath path) throws IOException {
        try (CairnInputStream in = b.read(path)) {
            return in.readAllBytes();
        }
    }
}
