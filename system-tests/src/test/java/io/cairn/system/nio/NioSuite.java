package io.cairn.system.nio;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.NonReadableChannelException;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.NotLinkException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a program may expect of {@code java.nio.file}, on any file system. */
abstract class NioSuite {
    private static final FileTime LONG_AGO = FileTime.from(Instant.parse("2001-02-03T04:05:06.789Z"));

    Path directory;
    private Path file;
    private Path other;

    abstract Path newDirectory() throws IOException;

    @BeforeEach
    void makeDirectory() throws IOException {
        directory = newDirectory();
        file = directory.resolve("file");
        other = directory.resolve("other");
    }

    @Test
    void pathsFollowTheRulesOfLinux() {
        List<String> texts = List.of("", "/", ".", "..", "a", "ab", "a/b", "/a", "//a//b/", "/a/../..", "a/./../../c");
        for (String one : texts) {
            for (String two : texts) {
                assertThat(describe(directory.getFileSystem(), one, two))
                        .as("'%s' and '%s'", one, two)
                        .isEqualTo(describe(FileSystems.getDefault(), one, two));
            }
        }
        assertThrown(InvalidPathException.class, () -> directory.resolve("a\0b"));
    }

    @Test
    void aNameThatIsNotUtf8SurvivesListingAndItsUri() throws IOException {
        String base = directory.toUri().toString().replaceFirst("/$", "");
        Path odd = Path.of(URI.create(base + "/%D6%D0%20%25%3F:"));
        Files.writeString(odd, "text");
        assertThat(entriesOf(directory)).containsExactly(odd);
        assertThat(Files.readString(Path.of(entriesOf(directory).getFirst().toUri())))
                .isEqualTo("text");
    }

    @Test
    void writingReplacesTheBytesAndKeepsTheFile() throws IOException {
        Files.writeString(file, "a longer text");
        Files.createLink(other, file);
        Files.writeString(file, "short");
        Files.writeString(file, "\ner", APPEND);
        assertThat(Files.readAllLines(other)).containsExactly("short", "er");
        assertThat(Files.isSameFile(file, other)).isTrue();
    }

    @Test
    void streamsCarryManyBytes() throws IOException {
        byte[] bytes = new byte[5_000_001];
        new Random(1).nextBytes(bytes);
        Files.copy(new ByteArrayInputStream(bytes), file);
        try (InputStream in = Files.newInputStream(file)) {
            assertThat(in.skip(1)).isEqualTo(1);
            assertThat(in.available()).isEqualTo(bytes.length - 1);
            assertThat(Arrays.mismatch(in.readAllBytes(), Arrays.copyOfRange(bytes, 1, bytes.length)))
                    .isEqualTo(-1);
        }
        assertThat(Files.mismatch(Files.copy(file, other), file)).isEqualTo(-1);
    }

    @Test
    void failuresHaveTheirUsualTypes() throws IOException {
        Files.createFile(file);
        assertThrown(NoSuchFileException.class, () -> Files.readString(other));
        assertThrown(NoSuchFileException.class, () -> Files.delete(other));
        assertThrown(NoSuchFileException.class, () -> Files.createFile(other.resolve("below")));
        assertThrown(NoSuchFileException.class, () -> Files.newOutputStream(other, WRITE));
        assertThrown(FileAlreadyExistsException.class, () -> Files.createFile(file));
        assertThrown(FileAlreadyExistsException.class, () -> Files.createDirectories(file));
        assertThrown(DirectoryNotEmptyException.class, () -> Files.delete(directory));
        assertThrown(NotDirectoryException.class, () -> Files.newDirectoryStream(file));
        assertThrown(NotLinkException.class, () -> Files.readSymbolicLink(file));
        assertThrown(FileSystemException.class, () -> Files.writeString(directory, "text"));
        assertThrown(IllegalArgumentException.class, () -> FileChannel.open(file, READ, APPEND));
        assertThat(Files.exists(file.resolve("below"))).isFalse();
    }

    @Test
    void aChannelSeeksLeavesHolesAndTruncates() throws IOException {
        try (FileChannel channel = FileChannel.open(file, CREATE_NEW, READ, WRITE)) {
            assertThat(channel.write(new ByteBuffer[] {UTF_8.encode("ab"), UTF_8.encode("cd")}))
                    .isEqualTo(4);
            channel.write(UTF_8.encode("z"), 6);
            assertThat(channel.position()).isEqualTo(4);
            assertThat(Files.readString(file)).isEqualTo("abcd\0\0z");

            ByteBuffer[] parts = {ByteBuffer.allocateDirect(2), ByteBuffer.allocate(9)};
            assertThat(channel.position(1).read(parts)).isEqualTo(6);
            assertThat(UTF_8.decode(parts[1].flip()).toString()).isEqualTo("d\0\0z");
            assertThat(channel.read(ByteBuffer.allocate(1))).isEqualTo(-1);

            assertThat(channel.truncate(100).size()).isEqualTo(7);
            assertThat(channel.truncate(2).position()).isEqualTo(2);
            channel.force(true);
        }
        assertThat(Files.readString(file)).isEqualTo("ab");
    }

    @Test
    void appendingChannelsNeverOverwriteEachOther() throws IOException {
        try (FileChannel one = FileChannel.open(file, CREATE, APPEND);
                FileChannel two = FileChannel.open(file, APPEND)) {
            one.write(UTF_8.encode("1"));
            two.write(UTF_8.encode("2"));
            one.write(UTF_8.encode("3"));
            assertThat(two.position()).isEqualTo(3);
        }
        assertThat(Files.readString(file)).isEqualTo("123");
    }

    @Test
    void channelsTransferToEachOther() throws IOException {
        Files.writeString(file, "0123456789");
        try (FileChannel from = FileChannel.open(file);
                FileChannel to = FileChannel.open(other, CREATE, WRITE)) {
            assertThat(from.transferTo(7, 100, to)).isEqualTo(3);
            assertThat(to.transferFrom(from, 3, 2)).isEqualTo(2);
            assertThrown(NonWritableChannelException.class, () -> from.truncate(0));
            assertThrown(NonReadableChannelException.class, () -> to.read(ByteBuffer.allocate(1)));
        }
        assertThat(Files.readString(other)).isEqualTo("78901");
    }

    @Test
    void anInterruptClosesAChannel() throws IOException {
        try (FileChannel channel = FileChannel.open(file, CREATE, WRITE)) {
            Thread.currentThread().interrupt();
            Throwable thrown = catchThrowable(() -> channel.write(UTF_8.encode("a")));
            assertThat(Thread.interrupted()).isTrue();
            assertThat(thrown).isInstanceOf(ClosedByInterruptException.class);
            assertThrown(ClosedChannelException.class, channel::size);
        }
    }

    @Test
    void aTemporaryChannelWorksAndLeavesNothing() throws IOException {
        try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE, DELETE_ON_CLOSE)) {
            channel.write(UTF_8.encode("scratch"));
            assertThat(channel.read(ByteBuffer.allocate(9), 0)).isEqualTo(7);
        }
        assertThat(entriesOf(directory)).isEmpty();
    }

    @Test
    void aDirectoryCanBeForcedAndNotRead() throws IOException {
        try (FileChannel channel = FileChannel.open(directory)) {
            channel.force(true);
            assertThrown(IOException.class, () -> channel.read(ByteBuffer.allocate(1)));
        }
    }

    @Test
    void locksOfOneProgramMayNotOverlapAndEndWithTheirChannel() throws IOException {
        try (FileChannel second = FileChannel.open(file, CREATE, READ, WRITE)) {
            FileLock lock;
            try (FileChannel first = FileChannel.open(file, WRITE)) {
                lock = first.lock(0, 10, false);
                assertThrown(OverlappingFileLockException.class, () -> second.tryLock(9, 1, true));
                second.tryLock(10, 1, true).release();
                assertThat(lock.isValid()).isTrue();
            }
            assertThat(lock.isValid()).isFalse();
            assertThat(second.tryLock()).isNotNull();
        }
    }

    @Test
    void directoriesAreListedFilteredAndWalked() throws IOException {
        Path deep = Files.createFile(
                Files.createDirectories(directory.resolve("a/b")).resolve("c.txt"));
        Path top = Files.createFile(directory.resolve("d.txt"));
        try (DirectoryStream<Path> matches = Files.newDirectoryStream(directory, "*.{txt,md}")) {
            List<Path> found = new ArrayList<>();
            matches.forEach(found::add);
            assertThat(found).containsExactly(top);
            assertThrown(IllegalStateException.class, matches::iterator);
        }
        try (Stream<Path> tree = Files.walk(directory)) {
            assertThat(tree.filter(Files::isRegularFile)).containsExactlyInAnyOrder(deep, top);
        }
    }

    @Test
    void onlyAWalkItselfSeesTheAttributesOfItsListing() throws IOException {
        Files.writeString(file, "old");
        Path link = Files.createSymbolicLink(directory.resolve("link"), file.getFileName());
        List<Path> found;
        try (Stream<Path> tree = Files.find(
                directory,
                1,
                (_, attributes) -> attributes.isRegularFile() && attributes.size() == 3,
                FileVisitOption.FOLLOW_LINKS)) {
            found = new ArrayList<>(tree.toList());
        }
        assertThat(found).containsExactlyInAnyOrder(file, link);
        found.addAll(entriesOf(directory));

        Files.writeString(file, "longer");

        for (Path path : found) {
            assertThat(Files.size(path)).isEqualTo(6);
        }
    }

    @Test
    void aMoveReplacesOnlyWhenAskedTo() throws IOException {
        Files.writeString(file, "new");
        Files.writeString(other, "old");
        Files.move(file, directory.resolve("./file"));
        assertThrown(FileAlreadyExistsException.class, () -> Files.move(file, other));
        Files.move(file, other, ATOMIC_MOVE);
        assertThat(entriesOf(directory)).containsExactly(other);

        Files.createFile(Files.createDirectory(file).resolve("inside"));
        assertThrown(DirectoryNotEmptyException.class, () -> Files.move(other, file, REPLACE_EXISTING));
        Files.delete(file.resolve("inside"));
        assertThat(Files.readString(Files.move(other, file, REPLACE_EXISTING))).isEqualTo("new");
    }

    @Test
    void aCopyReplacesAndKeepsAttributesOnlyWhenAskedTo(@TempDir Path local) throws IOException {
        Files.setLastModifiedTime(Files.writeString(file, "new"), LONG_AGO);
        Files.copy(file, other);
        assertThat(Files.getLastModifiedTime(other)).isNotEqualTo(LONG_AGO);
        assertThrown(FileAlreadyExistsException.class, () -> Files.copy(file, other));
        Files.copy(file, other, REPLACE_EXISTING, COPY_ATTRIBUTES);
        assertThat(Files.getLastModifiedTime(other)).isEqualTo(LONG_AGO);

        Files.move(Files.move(file, local.resolve("away")), file);
        assertThat(Files.readString(file)).isEqualTo("new");
        assertThat(Files.getLastModifiedTime(file)).isEqualTo(LONG_AGO);
    }

    @Test
    void symbolicLinksAreFollowedUnlessToldOtherwise() throws IOException {
        Path deep = Files.createDirectories(directory.resolve("a/b"));
        Path target = directory.relativize(deep);
        Files.createSymbolicLink(other, target);
        assertThat(Files.isDirectory(other)).isTrue();
        assertThat(Files.isDirectory(other, NOFOLLOW_LINKS)).isFalse();
        assertThat(other.resolve("../.").toRealPath().toString()).isEqualTo(directory + "/a");
        assertThat(Files.readSymbolicLink(Files.copy(other, file, NOFOLLOW_LINKS))
                        .toString())
                .isEqualTo("a/b");
        assertThrown(IOException.class, () -> FileChannel.open(other, NOFOLLOW_LINKS));
    }

    @Test
    void posixAttributesAreSetAndReadByViewAndByName() throws IOException {
        Set<PosixFilePermission> secret = PosixFilePermissions.fromString("rw-------");
        Set<PosixFilePermission> program = PosixFilePermissions.fromString("rwxr-x--x");
        Files.createFile(file, PosixFilePermissions.asFileAttribute(secret));
        assertThat(Files.getPosixFilePermissions(file)).isEqualTo(secret);
        assertThat(Files.isWritable(file)).isTrue();
        assertThat(Files.isExecutable(file)).isFalse();

        UserPrincipal me = file.getFileSystem()
                .getUserPrincipalLookupService()
                .lookupPrincipalByName(System.getProperty("user.name"));
        Files.setOwner(file, me);
        Files.setAttribute(file, "posix:permissions", program);
        Files.setAttribute(file, "lastAccessTime", LONG_AGO);
        assertThat(Files.readAttributes(file, "posix:owner,permissions,lastAccessTime,size"))
                .isEqualTo(Map.of("owner", me, "permissions", program, "lastAccessTime", LONG_AGO, "size", 0L));
        assertThat(Files.getOwner(file).getName()).isEqualTo(System.getProperty("user.name"));
        assertThat(Files.readAttributes(file, "*")).hasSize(9);
        assertThrown(IllegalArgumentException.class, () -> Files.getAttribute(file, "owner"));
        assertThrown(UnsupportedOperationException.class, () -> Files.getAttribute(file, "acl:acl"));
    }

    @Test
    void theStoreKnowsItsSpace() throws IOException {
        FileStore store = Files.getFileStore(directory);
        assertThat(store.getUsableSpace()).isBetween(1L, store.getTotalSpace());
        assertThat(store.supportsFileAttributeView(PosixFileAttributeView.class))
                .isTrue();
    }

    private static List<String> describe(FileSystem files, String first, String second) {
        Path one = files.getPath(first);
        Path two = files.getPath(second);
        Stream<Supplier<?>> facts = Stream.of(
                one::getParent,
                one::getFileName,
                one::getRoot,
                one::getNameCount,
                one::normalize,
                () -> one.subpath(0, 1),
                () -> one.resolve(two),
                () -> one.relativize(two),
                () -> one.startsWith(two),
                () -> one.endsWith(two),
                () -> Integer.signum(one.compareTo(two)),
                () -> files.getPath(first, second));
        return facts.map(NioSuite::outcomeOf).toList();
    }

    private static String outcomeOf(Supplier<?> fact) {
        try {
            return String.valueOf(fact.get());
        } catch (IllegalArgumentException e) {
            return "refused";
        }
    }

    private static List<Path> entriesOf(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.toList();
        }
    }

    private static void assertThrown(Class<? extends Throwable> type, ThrowingCallable call) {
        assertThatThrownBy(call).isInstanceOf(type);
    }
}
