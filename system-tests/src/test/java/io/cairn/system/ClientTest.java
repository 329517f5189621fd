package io.cairn.system;

import static io.cairn.system.Patience.await;
import static io.cairn.system.Refusals.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cairn.client.Access;
import io.cairn.client.Cairn;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnInputStream;
import io.cairn.client.CairnOutputStream;
import io.cairn.client.CairnPath;
import io.cairn.client.CreateOptions;
import io.cairn.client.DirectoryEntry;
import io.cairn.client.DirectoryPolicy;
import io.cairn.client.Listing;
import io.cairn.client.cluster.Cluster;
import io.cairn.client.file.ContentObjects;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.wire.BeginTruncate;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Location;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Open;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two clients of one real node. After each test, deleting everything must free all space. */
class ClientTest {
    private static final CairnPath FILE = CairnPath.of("/file");

    private static TestCluster cluster;
    private static Cairn a;
    private static Cairn b;
    /** Takes the single steps that a client which dies half-way leaves behind. */
    private static Cluster steps;

    @BeforeAll
    static void start(@TempDir Path home) throws IOException {
        cluster = TestCluster.start(home, 1);
        a = cluster.connect();
        b = cluster.connect();
        a.setPolicy(CairnPath.ROOT, DirectoryPolicy.NONE.withTrash(Duration.ZERO));
        steps = new Cluster(cluster.options().loadCredential(), Duration.ofSeconds(60), false);
    }

    @AfterAll
    static void stop() throws IOException {
        steps.close();
        cluster.close();
    }

    @AfterEach
    void deleteEverything() throws IOException {
        for (DirectoryEntry entry : a.list(CairnPath.ROOT).toList()) {
            a.deleteTree(entry.path());
        }
        awaitUsedBytes(0);
    }

    @Test
    void aStreamCrossesObjectsAndAppearsAtItsFirstSync() throws IOException {
        byte[] bytes = random(Defaults.OBJECT_SIZE + 3_000_001);
        try (CairnOutputStream out = a.create(FILE)) {
            out.write(bytes, 0, 1_500_001);
            assertThat(b.exists(FILE)).isFalse();
            out.sync();
            assertThat(b.stat(FILE).size()).isEqualTo(1_500_001);
            out.write(bytes, 1_500_001, bytes.length - 1_500_001);
        }
        assertThat(Arrays.mismatch(contentOf(FILE), bytes)).isEqualTo(-1);
        assertThat(b.locate(FILE).objects()).hasSize(2);
    }

    @Test
    void neitherAnAbortedStreamNorOneWhoseClientClosesLeavesAFile() throws IOException {
        CairnOutputStream aborted = a.create(FILE);
        aborted.write(random(3 << 20));
        aborted.abort();
        try (Cairn leaving = cluster.connect()) {
            leaving.create(FILE).write(random(Defaults.OBJECT_SIZE + (2 << 20)));
        }
        assertThat(b.exists(FILE)).isFalse();
    }

    @Test
    void anOpenFileSeesAnotherClientsGrowthAndTruncation() throws IOException {
        store(FILE, new byte[] {1, 2, 3});
        try (CairnFile reader = a.open(FILE, Access.READ);
                CairnFile writer = b.open(FILE, Access.WRITE)) {
            writer.write(ByteBuffer.wrap(new byte[] {9}), 4);
            assertThat(read(reader)).containsExactly(1, 2, 3, 0, 9);
            b.truncate(FILE, 1);
            assertThat(read(reader)).containsExactly(1);
            writer.write(ByteBuffer.wrap(new byte[] {7}), 3);
            assertThat(read(reader)).containsExactly(1, 0, 0, 7);
        }
    }

    @Test
    void aWriteAfterAnUnfinishedTruncateSurvivesAndOldBytesNeverReturn() throws IOException {
        store(FILE, new byte[] {1, 2, 3, 4});
        try (CairnFile file = a.open(FILE, Access.READ_WRITE)) {
            steps.metadata()
                    .change(MetadataRequest.newBuilder()
                            .setBeginTruncate(BeginTruncate.newBuilder().setLocation(locationOf(FILE))))
                    .join();
            file.write(ByteBuffer.wrap(new byte[] {9}), 2);
            b.truncate(FILE, 4);
            assertThat(read(file)).containsExactly(0, 0, 9, 0);
        }
    }

    @Test
    void aDeletedFileStaysUsableUntilItIsClosed() throws IOException {
        store(FILE, new byte[] {1, 2, 3});
        try (CairnFile file = a.open(FILE, Access.READ_WRITE)) {
            b.delete(FILE);
            file.write(ByteBuffer.wrap(new byte[] {9}), 3);
            file.sync();
            file.truncate(5);
            assertThat(read(file)).containsExactly(1, 2, 3, 9, 0);
            assertThat(file.status().links()).isZero();
        }
    }

    @Test
    void aLostObjectStaysAnErrorThroughWritesAndTruncates() throws IOException {
        store(FILE, random(100));
        Content content = steps.metadata()
                .ask(MetadataRequest.newBuilder().setOpen(Open.newBuilder().setLocation(locationOf(FILE))))
                .join()
                .getContent();
        assertThat(ContentObjects.purge(steps, List.of(content)).join()).hasSize(1);
        CairnFile writer = a.open(FILE, Access.WRITE);
        writer.write(ByteBuffer.allocate(1), 99);
        assertFails(ErrorCode.ESTALE, writer::close);
        try (CairnFile file = a.open(FILE, Access.READ_WRITE)) {
            assertFails(ErrorCode.EIO, () -> read(file));
            file.truncate(50);
            assertFails(ErrorCode.EIO, () -> read(file));
        }
    }

    @Test
    void deletingWhileListingManyPagesSkipsNothing() throws IOException {
        CairnPath directory = CairnPath.of("/many");
        a.createDirectory(directory);
        IntStream.range(0, 3000)
                .mapToObj(i -> a.async().writeFile(directory.resolve("f" + i), new byte[i % 3], CreateOptions.DEFAULT))
                .toList()
                .forEach(CompletableFuture::join);
        Listing listing = b.list(directory);
        for (DirectoryEntry entry = listing.next(); entry != null; entry = listing.next()) {
            a.delete(entry.path());
        }
        a.delete(directory);
        assertThat(b.exists(directory)).isFalse();
    }

    @Test
    void aNameThatIsNotUtf8ListsAndReopensByteForByte() throws IOException {
        CairnPath gbk = CairnPath.of(new byte[] {(byte) 0xCE, (byte) 0xC4});
        store(gbk, new byte[] {5});
        CairnPath listed = b.list(CairnPath.ROOT).next().path();
        assertThat(listed).isEqualTo(gbk);
        assertThat(b.async().readFile(listed).join()).containsExactly(5);
    }

    @Test
    void aFailureNamesTheCallAndThePath() {
        assertThatThrownBy(() -> a.rename(FILE, CairnPath.of("/other")))
                .hasMessageStartingWith("cannot move /file to /other: ");
        assertFails(ErrorCode.ENOENT, () -> a.create(FILE.resolve("below")));
        assertFails(ErrorCode.EINVAL, () -> a.deleteTree(CairnPath.ROOT));
    }

    private static void awaitUsedBytes(long bytes) {
        await().untilAsserted(() -> assertThat(a.status().getUsedBytes()).isEqualTo(bytes));
    }

    /** Returns once the status counts the file, so that a later count of zero means that it was purged. */
    private static void store(CairnPath path, byte[] bytes) {
        a.async().writeFile(path, bytes, CreateOptions.DEFAULT).join();
        await().until(() -> a.status().getUsedBytes() > 0);
    }

    private static Location locationOf(CairnPath path) throws IOException {
        return Location.newBuilder().setBase(a.stat(path).inode()).build();
    }

    private static byte[] read(CairnFile file) throws IOException {
        byte[] bytes = new byte[100];
        return Arrays.copyOf(bytes, file.read(ByteBuffer.wrap(bytes), 0));
    }

    private static byte[] contentOf(CairnPath path) throws IOException {
        try (CairnInputStream in = b.read(path)) {
            return in.readAllBytes();
        }
    }

    private static byte[] random(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return bytes;
    }
}
