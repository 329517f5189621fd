package io.cairn.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.DirectoryPolicy;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.zip.CRC32C;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.hadoop.HadoopIllegalArgumentException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.CommonPathCapabilities;
import org.apache.hadoop.fs.CompositeCrcFileChecksum;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileRange;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.contract.ContractTestUtils;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.util.DataChecksum;
import org.apache.hadoop.util.functional.FunctionalIO;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.ExtendWith;

/** What Hadoop's contract tests leave out. */
@ExtendWith(SharedCluster.class)
class CairnFileSystemIT {
    private FileSystem files;
    private Path directory;
    private Path file;

    @BeforeEach
    void makeDirectory(TestInfo test) throws IOException {
        files = SharedCluster.files();
        directory = new Path("/own/" + test.getTestMethod().orElseThrow().getName());
        file = new Path(directory, "file");
        files.mkdirs(directory);
    }

    @AfterEach
    void removeDirectory() throws IOException {
        files.delete(directory.getParent(), true);
    }

    @Test
    void theJarHoldsNoClassOfAnybodyElsesName() throws IOException {
        String jar = files.getClass()
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .getPath();
        try (ZipFile zip = new ZipFile(jar)) {
            assertThat(zip.stream().filter(entry -> !entry.isDirectory()).map(ZipEntry::getName))
                    .allMatch(name -> name.matches("io/cairn/(hadoop|shaded)/.*|META-INF/.*"))
                    .noneMatch(name -> name.contains("libnetty"))
                    .contains(
                            "META-INF/native/libio_cairn_shaded_netty_transport_native_epoll_x86_64.so",
                            "META-INF/native/libio_cairn_shaded_netty_transport_native_epoll_aarch_64.so");
        }
    }

    @Test
    void anotherClientSeesANewFileAtOnceAndItsBytesAfterHflush() throws IOException {
        try (FileSystem other = SharedCluster.newAdministrator();
                FSDataOutputStream out = files.create(file);
                FSDataInputStream tail = other.open(file)) {
            assertThat(tail.read()).isEqualTo(-1);
            for (int length = 1; length <= 3; length++) {
                out.write(length);
                out.hflush();
                assertThat(other.getFileStatus(file).getLen()).isEqualTo(length);
                assertThat(other.listStatus(directory)[0].getLen()).isEqualTo(length);
                assertThat(tail.read()).isEqualTo(length);
            }
        }
    }

    @Test
    void closingAFileSystemCompletesItsFilesAndLeavesOthersWorking() throws IOException {
        FileSystem own = FileSystem.newInstance(SharedCluster.ROOT, SharedCluster.configuration());
        own.create(file).write(new byte[3]);
        own.close();
        assertThat(files.getFileStatus(file).getLen()).isEqualTo(3);
        assertThatThrownBy(() -> own.open(file)).hasMessageContaining("closed");
    }

    @Test
    void aSecondAppenderIsRefusedUntilTheFirstCloses() throws IOException {
        write(2);
        try (FSDataOutputStream first = files.append(file)) {
            first.write(1);
            assertThatThrownBy(() -> files.append(file)).hasMessageContaining("another stream is writing");
        }
        try (FSDataOutputStream second = files.append(file)) {
            assertThat(second.getPos()).isEqualTo(3);
        }
    }

    @Test
    void truncateOnlyShortens() throws IOException {
        byte[] bytes = write(100);
        assertThat(files.truncate(file, 40)).isTrue();
        ContractTestUtils.verifyFileContents(files, file, Arrays.copyOf(bytes, 40));
        assertThatThrownBy(() -> files.truncate(file, 41)).isInstanceOf(HadoopIllegalArgumentException.class);
    }

    @Test
    void blocksAreTheObjectsOnTheirThreeNodes() throws IOException {
        int object = 64 << 10;
        try (Cairn cairn = SharedCluster.connect()) {
            cairn.setPolicy(CairnPath.of(directory.toString()), DirectoryPolicy.NONE.withObjectSize(object));
        }
        write(2 * object + 5);
        List<String> addresses = SharedCluster.nodes().stream()
                .map(node -> "127.0.0.1:" + node.address().getPort())
                .toList();

        BlockLocation[] blocks = files.getFileBlockLocations(file, object, Long.MAX_VALUE);
        assertThat(blocks).extracting(BlockLocation::getOffset).containsExactly((long) object, 2L * object);
        assertThat(blocks).extracting(BlockLocation::getLength).containsExactly((long) object, 5L);
        assertThat(blocks[0].getNames()).containsExactlyInAnyOrderElementsOf(addresses);
        assertThat(blocks[0].getHosts())
                .containsOnly(InetAddress.getLoopbackAddress().getHostName());
        assertThat(files.listLocatedStatus(directory).next().getBlockLocations())
                .hasSize(3);
    }

    @Test
    void theReplicaCountIsSetOnADirectoryAndShowsEverywhere() throws IOException {
        assertThat(files.setReplication(directory, (short) 2)).isTrue();
        write(10);
        assertThat(files.getFileStatus(file).getReplication()).isEqualTo((short) 2);
        assertThat(SerializationUtils.clone(files.listStatus(directory)[0]).getReplication())
                .isEqualTo((short) 2);
        assertThat(files.getFileBlockLocations(file, 0, 10)[0].getNames()).hasSize(2);
        assertThat(files.getContentSummary(directory).getSpaceConsumed()).isEqualTo(20);
        assertThat(files.setReplication(file, (short) 2)).isTrue();
        assertThat(files.setReplication(file, (short) 3)).isFalse();
    }

    @Test
    void theChecksumIsTheCrc32cOfThePrefix() throws IOException {
        byte[] bytes = write(3_000_000);
        for (int length : new int[] {0, 1_500_000, bytes.length}) {
            CRC32C expected = new CRC32C();
            expected.update(bytes, 0, length);
            assertThat(files.getFileChecksum(file, length))
                    .isEqualTo(new CompositeCrcFileChecksum((int) expected.getValue(), DataChecksum.Type.CRC32C, 512));
        }
        assertThat(files.getFileChecksum(file)).isEqualTo(files.getFileChecksum(file, bytes.length));
    }

    @Test
    void aLongRangeAndAnEmptyOneAreReadAndACallbackMayBlock() throws Exception {
        byte[] bytes = write(9 << 20);
        FileRange most = FileRange.createFileRange(1, bytes.length - 1);
        FileRange none = FileRange.createFileRange(0, 0);
        try (FSDataInputStream in = files.open(file)) {
            in.readVectored(List.of(most, none), ByteBuffer::allocateDirect);
            CompletableFuture<Boolean> blocking =
                    most.getData().thenApply(data -> FunctionalIO.uncheckIOExceptions(() -> files.exists(file)));
            assertThat(blocking.get()).isTrue();
            assertThat(most.getData().get().mismatch(ByteBuffer.wrap(bytes, 1, bytes.length - 1)))
                    .isEqualTo(-1);
            assertThat(none.getData().get().remaining()).isZero();
        }
    }

    @Test
    void ownersAreNamesWhereTheMachineKnowsThemAndPermissionsBind() throws IOException {
        write(1);
        try (FileSystem administrator = SharedCluster.newAdministrator()) {
            administrator.setOwner(file, "nobody", "4000000000");
            administrator.setPermission(file, new FsPermission("640"));
            assertThatThrownBy(() -> administrator.setOwner(file, "no-such-user", null))
                    .hasMessageContaining("has no user 'no-such-user'");
        }
        assertThat(files.getFileStatus(file).getOwner()).isEqualTo("nobody");
        assertThat(files.getFileStatus(file).getGroup()).isEqualTo("4000000000");
        assertThatThrownBy(() -> files.open(file)).isInstanceOf(AccessControlException.class);
        assertThatThrownBy(() -> files.access(file, FsAction.READ)).isInstanceOf(AccessControlException.class);
    }

    @Test
    void aListingFollowsLinksAndTakesAnyName() throws IOException {
        write(7);
        try (Cairn cairn = SharedCluster.connect()) {
            CairnPath here = CairnPath.of(directory.toString());
            cairn.createSymbolicLink(here.resolve("12:00 é%"), "file");
            cairn.createSymbolicLink(here.resolve("dangling"), "nothing");
        }
        FileStatus[] entries = files.listStatus(directory);
        assertThat(entries).extracting(entry -> entry.getPath().getName()).containsExactly("12:00 é%", "file");
        assertThat(files.getFileStatus(entries[0].getPath()).getLen()).isEqualTo(7);
    }

    @Test
    void probesClaimOnlyWhatWorks() throws IOException {
        assertThat(files.hasPathCapability(file, CommonPathCapabilities.FS_TRUNCATE))
                .isTrue();
        assertThat(files.hasPathCapability(file, CommonPathCapabilities.FS_ACLS))
                .isFalse();
        assertThat(files.hasPathCapability(file, CommonPathCapabilities.FS_CONCAT))
                .isFalse();
    }

    @Test
    void aHostOrAMissingCredentialIsExplained() {
        Configuration conf = SharedCluster.configuration();
        assertThatThrownBy(() -> FileSystem.newInstance(URI.create("cairn://data/file"), conf))
                .hasMessageContaining("three slashes");
        conf.set(CairnFileSystem.CREDENTIAL, "target/absent");
        assertThatThrownBy(() -> FileSystem.newInstance(SharedCluster.ROOT, conf))
                .hasMessageContaining("no credential at target/absent");
    }

    private byte[] write(int length) throws IOException {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        ContractTestUtils.createFile(files, file, true, bytes);
        return bytes;
    }
}
