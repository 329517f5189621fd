package io.cairn.system.snapshot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import io.cairn.client.Access;
import io.cairn.client.Cairn;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnInputStream;
import io.cairn.client.CairnOutputStream;
import io.cairn.client.CairnPath;
import io.cairn.client.CreateOptions;
import io.cairn.client.DirectoryPolicy;
import io.cairn.client.check.Inodes;
import io.cairn.client.cluster.Backend;
import io.cairn.client.cluster.Cluster;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.wire.CreateFile;
import io.cairn.protocol.wire.Layout;
import io.cairn.protocol.wire.Location;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.WrittenContent;
import io.cairn.system.TestCluster;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Prints how long snapshots take at scale. It asserts only what they show, since times depend on the machine. */
@Tag("slow")
class SnapshotScaleTest {
    private static final int FILES = Integer.getInteger("cairn.files", 1_000_000);
    private static final int PER_DIRECTORY = Integer.getInteger("cairn.filesPerDirectory", FILES);
    private static final int BATCH = 4000;
    private static final int OBJECT = 1 << 20;
    private static final CairnPath TREE = CairnPath.of("/tree");
    private static final CairnPath COPY = CairnPath.of("/copy");

    private static TestCluster cluster;
    private static Cairn cairn;

    @BeforeAll
    static void start(@TempDir Path home) throws IOException {
        cluster = TestCluster.start(home, 3, "-XX:TieredStopAtLevel=4");
        cairn = cluster.connect();
    }

    @AfterAll
    static void stop() throws IOException {
        cluster.close();
    }

    @Test
    void aMillionFiles() throws Exception {
        try (Cluster raw = Cluster.connect(cluster.options().loadCredential(), Duration.ofSeconds(60), false);
                CairnFile busy = cluster.connect().open(makeTree(raw).resolve("busy"), Access.CREATE)) {
            cairn.async()
                    .writeFile(fileIn(TREE, FILES - 2), new byte[] {7}, CreateOptions.DEFAULT.replacing())
                    .join();
            long lastCopied = cairn.stat(fileIn(TREE, FILES - 1)).inode();
            AtomicBoolean done = new AtomicBoolean();
            FutureTask<Long> longestWrite = new FutureTask<>(() -> writeUntil(done, busy));
            busy.write(ByteBuffer.allocate(4096), 0);
            new Thread(longestWrite).start();

            long start = System.nanoTime();
            cairn.snapshot(TREE, COPY);
            report("the snapshot returned after", System.nanoTime() - start);
            assertThat(cairn.async().readFile(fileIn(COPY, FILES - 2)).join()).containsExactly(7);
            report("a file at its far end was read after", System.nanoTime() - start);
            await().atMost(Duration.ofMinutes(30)).until(() -> isShared(raw, lastCopied));
            report("the background copy ended after", System.nanoTime() - start);
            done.set(true);
            report("the longest write in the tree took", longestWrite.get());
        }
    }

    @Test
    void aThousandSnapshotsOfOneFile() throws IOException {
        CairnPath directory = CairnPath.of("/often");
        cairn.createDirectory(directory);
        cairn.setPolicy(directory, DirectoryPolicy.NONE.withObjectSize(OBJECT));
        List<CairnPath> files = List.of(directory.resolve("fresh"), directory.resolve("old"));
        for (CairnPath file : files) {
            try (CairnOutputStream out = cairn.create(file)) {
                out.write(new byte[64 * OBJECT]);
            }
        }
        Random random = new Random(1);
        try (CairnFile old = cairn.open(files.getLast(), Access.WRITE)) {
            for (int i = 0; i < 1000; i++) {
                old.write(ByteBuffer.allocate(1), random.nextInt(64 * OBJECT));
                cairn.snapshot(files.getLast(), directory.resolve("" + i));
            }
        }
        long[] best = {Long.MAX_VALUE, Long.MAX_VALUE};
        for (int round = 0; round < 20; round++) {
            long start = System.nanoTime();
            try (CairnInputStream in = cairn.read(files.get(round % 2))) {
                assertThat(in.transferTo(OutputStream.nullOutputStream())).isEqualTo(64 * OBJECT);
            }
            best[round % 2] = Math.min(best[round % 2], System.nanoTime() - start);
        }
        report("reading a fresh file took", best[0]);
        report("reading one that has had 1,000 snapshots took", best[1]);
    }

    /** Each file has an object on record. None is stored, which the shard cannot tell, and which spares 12 GiB. */
    private static CairnPath makeTree(Cluster raw) throws IOException {
        Layout layout =
                Layout.newBuilder().setPool(Defaults.POOL).setObjectSize(OBJECT).build();
        for (int i = 0; i < FILES; i += PER_DIRECTORY) {
            cairn.createDirectories(fileIn(TREE, i).parent().orElseThrow());
        }
        Backend backend = raw.backend();
        for (int first = 0; first < FILES; first += BATCH) {
            IntStream.range(first, Math.min(FILES, first + BATCH))
                    .mapToObj(i -> backend.submit(() -> backend.session(Defaults.ROOT_SHARD)
                            .thenCompose(session -> session.reserveContent(Defaults.POOL)
                                    .thenCompose(id -> session.change(creation(i, id, layout))))))
                    .toList()
                    .forEach(CompletableFuture::join);
        }
        return TREE;
    }

    private static MetadataRequest.Builder creation(int number, long content, Layout layout) {
        return MetadataRequest.newBuilder()
                .setCreateFile(CreateFile.newBuilder()
                        .setLocation(Location.newBuilder()
                                .setBase(Defaults.ROOT_INODE)
                                .setPath(ByteString.copyFromUtf8(
                                        fileIn(TREE, number).toString())))
                        .setMode(0644)
                        .setContent(WrittenContent.newBuilder()
                                .setId(content)
                                .setLayout(layout)
                                .setSize(1)
                                .addWritten(Ranges.of(0, 1))));
    }

    private static boolean isShared(Cluster raw, long inode) throws IOException {
        return Inodes.ofAllShards(raw).find(inode).orElseThrow().getContent().getSharedCount() > 0;
    }

    private static long writeUntil(AtomicBoolean done, CairnFile file) throws IOException {
        long longest = 0;
        while (!done.get()) {
            long start = System.nanoTime();
            file.write(ByteBuffer.allocate(4096), 0);
            file.sync();
            longest = Math.max(longest, System.nanoTime() - start);
            LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
        }
        return longest;
    }

    private static CairnPath fileIn(CairnPath tree, int number) {
        return tree.resolve("directory-%07d".formatted(number / PER_DIRECTORY)).resolve("file-%07d".formatted(number));
    }

    private static void report(String what, long nanos) {
        System.out.printf("Snapshots: %s %.3f s%n", what, nanos / 1e9);
    }
}
