package io.cairn.storage.store.disk;

import static io.cairn.storage.store.StoreDriver.object;
import static io.cairn.storage.store.StoreDriver.randomBytes;
import static io.cairn.storage.store.StoreDriver.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.storage.store.ObjectChange;
import io.cairn.storage.store.ObjectStore;
import io.cairn.storage.store.ObjectStoreContract;
import io.cairn.storage.store.ReadResult;
import io.cairn.storage.store.StoreDriver;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.FileRegion;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.util.ReferenceCounted;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DiskObjectStoreTest extends ObjectStoreContract {
    private static final int MIB = 1 << 20;

    private final List<IOException> failures = new ArrayList<>();

    @TempDir
    Path root;

    @Override
    protected ObjectStore open() throws IOException {
        return DiskObjectStore.open(disk(), loop, failures::add, TestDisks.CONSTANT_CHECKPOINTS);
    }

    @Override
    protected void corrupt(ObjectId object, long offset) throws IOException {
        TestDisks.flipBit(onlyDataFile(), offset);
    }

    @Test
    void aLargeColdReadIsOneRegionThatOutlivesItsObjectAndTheStore() throws IOException {
        driver.commit(write(A, 0, randomBytes(MIB, 1)));
        TestDisks.evict(onlyDataFile());

        var found = (ReadResult.Found<List<ReferenceCounted>>) driver.readParts(A, 0, MIB);
        driver.commit(new ObjectChange.Delete(A));
        closeStore();

        assertThat(found.data()).singleElement().isInstanceOf(FileRegion.class);
        assertThat(disk().resolve("data")).isEmptyDirectory();
        assertThat(StoreDriver.drain(found.data())).isEqualTo(randomBytes(MIB, 1));
    }

    @Test
    void bulkBytesThatAreNotYetWrittenAreKeptWhenOtherFilesPushTheirsOutOfTheCache() {
        byte[] expected = randomBytes(MIB, 1);
        List<ObjectChange> changes = new ArrayList<>(List.of(write(A, 0, expected.clone())));
        byte[] other = randomBytes(132 << 10, 2);
        IntStream.range(0, Contents.OPEN_FILES).forEach(i -> changes.add(write(object(1000 + i), 0, other)));
        expected[5] ^= 1;
        changes.add(write(A, 5, new byte[] {expected[5]}));

        store.commit(changes, List.of(), () -> {});

        assertThat(driver.contentOf(A)).isEqualTo(expected);
    }

    @Test
    void aColdReadDoesNotSeeLaterCommits() throws IOException {
        driver.commit(write(A, 0, randomBytes(MIB, 1)));
        ReadResult<ByteString> before = driver.readVerified(A, 0, MIB);
        TestDisks.evict(onlyDataFile());

        ReadResult<ByteString> answer = driver.await(answered -> {
            store.readVerified(A, 0, MIB, result -> answered.accept(StoreDriver.copied(result)));
            store.commit(List.of(write(A, 0, randomBytes(MIB, 2))), List.of(), () -> {});
        });

        assertThat(answer).isEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 5000})
    void aFileThatWasCutShortFailsItsChecksumsButNotTheStore(int left) throws IOException {
        driver.commit(write(A, 0, randomBytes(MIB, 1)));
        TestDisks.cut(onlyDataFile(), left);

        assertThat(driver.readVerified(A, 0, MIB)).isInstanceOf(ReadResult.Damaged.class);
        assertThat(((ReadResult.Found<ByteString>) driver.read(A, 0, MIB))
                        .data()
                        .size())
                .isEqualTo(MIB);
        assertThat(failures).isEmpty();
    }

    @Test
    void smallObjectsShareAFileAndDeletingThemFreesItsSpace() throws IOException {
        driver.commit(IntStream.range(0, 500)
                .mapToObj(i -> write(object(i), 0, randomBytes(8000, i)))
                .toArray(ObjectChange[]::new));
        reopen();
        Path pack = onlyDataFile();
        assertThat(allocatedBytes(pack)).isGreaterThanOrEqualTo(500 * 8000);

        driver.commit(IntStream.range(0, 500)
                .filter(i -> i != 250)
                .mapToObj(i -> new ObjectChange.Delete(object(i)))
                .toArray(ObjectChange[]::new));
        loop.runUntil(() -> allocatedBytes(pack) < 100_000);
        assertThat(driver.contentOf(object(250))).isEqualTo(randomBytes(8000, 250));

        driver.commit(new ObjectChange.Delete(object(250)));
        loop.runUntil(() -> !Files.exists(pack));
    }

    @Test
    void anIdleDiskGivesBackItsJournal() throws IOException {
        driver.commit(write(A, 0, new byte[4 * MIB]), write(A, 0, randomBytes(4 * MIB, 1)));

        loop.runUntil(() -> journalBytes() <= 2 * MIB);

        driver.commit(write(B, 0, randomBytes(100, 2)));
        reopen();
        assertThat(driver.contentOf(A)).isEqualTo(randomBytes(4 * MIB, 1));
        assertThat(driver.contentOf(B)).isEqualTo(randomBytes(100, 2));
    }

    @Test
    void commitsThatOutrunACheckpointAreAnsweredOnlyAfterIt() {
        int tablesAtFirst = indexTables();
        List<Integer> tablesWhenAnswered = new ArrayList<>();
        for (int i = 0; i < 20; i++) {
            store.commit(
                    List.of(write(object(i), 0, new byte[100_000])),
                    List.of(),
                    () -> tablesWhenAnswered.add(indexTables()));
        }
        driver.sync();

        assertThat(tablesWhenAnswered.getFirst()).isGreaterThan(tablesAtFirst);
    }

    @Test
    void theNativeTransportSendsThePartsAsTheyAre() throws Exception {
        byte[] expected = randomBytes(MIB, 1);
        driver.commit(write(A, 0, expected), write(A, 500_000, new byte[10]));
        Arrays.fill(expected, 500_000, 500_010, (byte) 0);
        var found = (ReadResult.Found<List<ReferenceCounted>>) driver.readParts(A, 0, MIB);

        EventLoopGroup group = new MultiThreadIoEventLoopGroup(1, EpollIoHandler.newFactory());
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Channel channel = new Bootstrap()
                    .group(group)
                    .channel(EpollSocketChannel.class)
                    .handler(new ChannelInboundHandlerAdapter())
                    .connect(server.getLocalSocketAddress())
                    .sync()
                    .channel();
            for (ReferenceCounted part : found.data()) {
                var _ = channel.writeAndFlush(part);
            }
            try (Socket socket = server.accept()) {
                assertThat(socket.getInputStream().readNBytes(MIB)).isEqualTo(expected);
            }
        } finally {
            group.shutdownGracefully(0, 5, TimeUnit.SECONDS).sync();
        }
    }

    @Test
    void aCallbackThatThrowsDoesNotStrandTheOthers() {
        List<String> answered = new ArrayList<>();
        store.commit(List.of(write(A, 0, new byte[1])), List.of(), () -> {
            throw new IllegalStateException("a bug in the caller");
        });
        store.commit(List.of(), List.of(), () -> answered.add("second"));

        assertThatThrownBy(() -> loop.runUntil(() -> false)).hasMessage("a bug in the caller");
        loop.runUntil(() -> !answered.isEmpty());
    }

    @Test
    void anIoErrorFailsTheStoreOnceAndNothingMoreIsAcknowledged() throws IOException {
        Files.delete(disk().resolve("data"));
        Files.createFile(disk().resolve("data"));
        List<String> answered = new ArrayList<>();

        store.commit(List.of(write(A, 0, new byte[MIB])), List.of(), () -> answered.add("bulk"));
        store.commit(List.of(write(B, 0, new byte[1])), List.of(), () -> answered.add("small"));
        loop.runWaitingTasks();

        assertThat(failures).singleElement().asString().contains(disk() + " has failed");
        assertThat(answered).isEmpty();
        assertThat(driver.read(B, 0, 1)).isEqualTo(new ReadResult.Failed<>(failures.getFirst()));
        assertThatThrownBy(() -> store.stat(A)).isInstanceOf(UncheckedIOException.class);
    }

    @Test
    void aDiskInUseIsRefused() {
        assertThatIOException().isThrownBy(this::open).withMessageContaining("in use");
    }

    @Test
    void aDirectoryWithOtherFilesIsLeftAlone() throws IOException {
        Path documents = Files.createDirectory(root.resolve("documents"));
        Path letter = Files.createFile(documents.resolve("letter"));

        assertThatIOException()
                .isThrownBy(() -> DiskObjectStore.open(documents, loop, failures::add))
                .withMessageContaining("not empty");
        assertThat(documents.toFile().listFiles()).containsExactly(letter.toFile());
    }

    @Test
    void anUnknownFormatVersionIsRefusedByName() throws IOException {
        closeStore();
        TestDisks.flipBit(disk().resolve("superblock"), 11);

        assertThatIOException().isThrownBy(this::open).withMessageContaining("format version 17");
    }

    @Test
    void onlyTheOwnerCanReachTheData() throws IOException {
        driver.commit(write(A, 0, new byte[MIB]));

        for (Path path : List.of(disk(), disk().resolve("index"), disk().resolve("journal-0"), onlyDataFile())) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
                    .endsWith("------");
        }
    }

    private Path disk() {
        return root.resolve("disk");
    }

    private Path onlyDataFile() throws IOException {
        List<Path> files = TestDisks.dataFiles(disk());
        assertThat(files).hasSize(1);
        return files.getFirst();
    }

    /** Each checkpoint ends by adding one. */
    private int indexTables() {
        return disk().resolve("index").toFile().list((_, name) -> name.endsWith(".sst")).length;
    }

    private long journalBytes() {
        return disk().resolve("journal-0").toFile().length()
                + disk().resolve("journal-1").toFile().length();
    }

    private static long allocatedBytes(Path file) {
        return 512 * Long.parseLong(TestDisks.run("stat", "--format=%b", file.toString()));
    }
}
