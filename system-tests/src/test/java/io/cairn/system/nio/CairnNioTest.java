package io.cairn.system.nio;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cairn.client.nio.CairnFileSystemProvider;
import io.cairn.system.TestCluster;
import java.io.IOException;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.ClosedFileSystemException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The suite on a real cluster, and what only shows with a second client. */
class CairnNioTest extends NioSuite {
    private static final URI ROOT = URI.create("cairn:///");

    private static TestCluster cluster;
    private static FileSystem files;

    @BeforeAll
    static void start(@TempDir Path home) throws IOException {
        cluster = TestCluster.start(home.resolve("cluster"), 1);
        files = FileSystems.newFileSystem(ROOT, settings());
    }

    @AfterAll
    static void stop() throws IOException {
        try (TestCluster _ = cluster) {
            files.close();
        }
    }

    @Override
    Path newDirectory() throws IOException {
        return Files.createTempDirectory(Path.of(ROOT), "test");
    }

    @Test
    void aWalkTakesAttributesFromTheListing() throws IOException {
        Path first = Files.createFile(directory.resolve("a"));
        Path second = Files.createFile(directory.resolve("b"));
        List<Long> sizes = new ArrayList<>();

        Files.walkFileTree(directory, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path path, BasicFileAttributes attributes) throws IOException {
                if (path.equals(first)) {
                    Files.writeString(second, "grown");
                }
                sizes.addAll(List.of(attributes.size(), Files.size(path)));
                return FileVisitResult.CONTINUE;
            }
        });

        assertThat(sizes).containsExactly(0L, 0L, 0L, 5L);
    }

    @Test
    void anotherClientSeesWritesAtOnceAndIsKeptOutByALock() throws IOException {
        Path file = directory.resolve("shared");
        try (FileSystem second = new CairnFileSystemProvider().newFileSystem(ROOT, settings());
                FileChannel mine = FileChannel.open(file, CREATE, WRITE);
                FileChannel theirs = FileChannel.open(second.getPath(file.toString()), WRITE)) {
            mine.write(UTF_8.encode("unsynced"));
            assertThat(Files.readString(second.getPath(file.toString()))).isEqualTo("unsynced");

            try (FileLock _ = mine.lock()) {
                assertThat(theirs.tryLock()).isNull();
            }
            assertThat(theirs.tryLock()).isNotNull();
        }
    }

    @Test
    void closingAFileSystemSavesAndClosesItsChannels() throws IOException {
        FileSystem second = new CairnFileSystemProvider().newFileSystem(ROOT, settings());
        FileChannel channel = FileChannel.open(second.getPath(directory + "/open"), CREATE, WRITE);
        channel.write(UTF_8.encode("kept"));
        second.close();
        assertThat(channel.isOpen()).isFalse();
        assertThat(Files.readString(directory.resolve("open"))).isEqualTo("kept");
        assertThatThrownBy(() -> Files.size(second.getPath("/"))).isInstanceOf(ClosedFileSystemException.class);
    }

    @Test
    void aHostOrAnUnknownSettingIsRefusedByName() {
        assertThatThrownBy(() -> Path.of(URI.create("cairn://data/file"))).hasMessageContaining("cairn:///path");
        assertThatThrownBy(() -> new CairnFileSystemProvider().newFileSystem(ROOT, Map.of("credentials", "x")))
                .hasMessageContaining("credentials=x");
    }

    private static Map<String, ?> settings() {
        return Map.of("credential", cluster.options().credential());
    }
}
