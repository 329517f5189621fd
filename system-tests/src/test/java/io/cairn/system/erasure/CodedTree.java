package io.cairn.system.erasure;

import static io.cairn.system.Patience.await;
import static io.cairn.system.fault.history.Block.writtenInto;
import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.cli.local.LocalNode;
import io.cairn.client.Access;
import io.cairn.client.Cairn;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnPath;
import io.cairn.client.DirectoryEntry;
import io.cairn.client.DirectoryPolicy;
import io.cairn.client.FileLocation;
import io.cairn.client.RecordAppender;
import io.cairn.client.RelayoutProgress;
import io.cairn.client.check.CheckOptions;
import io.cairn.client.check.Finding;
import io.cairn.protocol.wire.ClusterStatus;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Files in a cluster, and what each must read as. */
final class CodedTree {
    static final int KIB = 1 << 10;
    static final CairnPath TOP = CairnPath.of("/t");
    static final long SEED = Long.getLong("seed", 1);

    final Map<CairnPath, byte[]> files = new ConcurrentHashMap<>();
    final Cairn cairn;
    private final Random random = new Random(SEED);

    /** Nothing goes to the trash, and objects are small. */
    CodedTree(Cairn cairn) throws IOException {
        System.out.println("seed " + SEED);
        this.cairn = cairn;
        cairn.setPolicy(
                CairnPath.ROOT, DirectoryPolicy.NONE.withTrash(Duration.ZERO).withObjectSize(1024 * KIB));
        cairn.createDirectory(TOP);
    }

    byte[] noise(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    CairnPath put(String name, int length) throws IOException {
        CairnPath path = CairnPath.of(TOP + "/" + name);
        files.put(path, noise(length));
        try (OutputStream out = cairn.create(path)) {
            out.write(files.get(path));
        }
        return path;
    }

    void write(CairnPath path, int at, int length) throws IOException {
        byte[] bytes = noise(length);
        try (CairnFile file = cairn.open(path, Access.READ_WRITE)) {
            file.write(ByteBuffer.wrap(bytes), at);
        }
        files.put(path, writtenInto(files.get(path), at, bytes));
    }

    void append(CairnPath path, int length) throws IOException {
        byte[] record = noise(length);
        byte[] before = files.get(path);
        try (RecordAppender appender = cairn.appender(path)) {
            assertThat(appender.append(record)).isEqualTo(before.length);
        }
        files.put(path, writtenInto(before, before.length, record));
    }

    void truncate(CairnPath path, int size) throws IOException {
        try (CairnFile file = cairn.open(path, Access.READ_WRITE)) {
            file.truncate(size);
        }
        files.put(path, Arrays.copyOf(files.get(path), size));
    }

    void snapshot(String target) throws IOException {
        cairn.snapshotReadOnly(TOP, CairnPath.of(target));
        Map.copyOf(files).forEach((path, bytes) -> {
            if (path.toString().startsWith(TOP + "/")) {
                files.put(
                        CairnPath.of(target
                                + path.toString().substring(TOP.toString().length())),
                        bytes);
            }
        });
    }

    void follow(DirectoryPolicy policy) throws IOException {
        cairn.setPolicy(TOP, policy);
        awaitRelayout();
    }

    void awaitRelayout() throws IOException {
        RelayoutProgress end = cairn.awaitRelayout(TOP, _ -> {});
        assertThat(end.isComplete()).as("%s", end).isTrue();
    }

    /** Those of a file's objects, with an empty one for each that is replicated. */
    List<String> codesOf(CairnPath path) throws IOException {
        return cairn.locate(path).objects().stream()
                .map(FileLocation.StoredObject::erasure)
                .toList();
    }

    static byte[] read(Cairn reader, CairnPath path) throws IOException {
        try (InputStream in = reader.read(path)) {
            return in.readAllBytes();
        }
    }

    void assertReadsBack(Cairn reader) throws IOException {
        for (Map.Entry<CairnPath, byte[]> file : files.entrySet()) {
            assertThat(Arrays.mismatch(read(reader, file.getKey()), file.getValue()))
                    .as("the first wrong byte of %s", file.getKey())
                    .isEqualTo(-1);
        }
    }

    List<Finding> check() throws IOException {
        List<Finding> findings = new ArrayList<>();
        cairn.check(new CheckOptions(true, false), findings::add);
        return findings;
    }

    long bytes() {
        return files.values().stream().mapToLong(bytes -> bytes.length).sum();
    }

    void awaitUsed(double least, double most) {
        awaitStatus(status -> status.getUsedBytes() >= least && status.getUsedBytes() <= most);
    }

    void awaitHealthy() {
        awaitStatus(status -> status.getHealth() == ClusterStatus.Health.OK);
    }

    ClusterStatus awaitStatus(Predicate<ClusterStatus> wanted) {
        return await().until(cairn::status, wanted);
    }

    /** Returns once the manager has heard from the new process, so that no later status is from before it ended. */
    void restart(LocalNode node) throws IOException {
        node.start();
        long pid = node.pid().orElseThrow();
        awaitStatus(status -> status.getNodesList().stream().anyMatch(each -> each.getPid() == pid));
    }

    /** Leaves the cluster empty. */
    void delete() throws IOException {
        for (DirectoryEntry entry : cairn.list(CairnPath.ROOT).toList()) {
            cairn.deleteTree(entry.path());
        }
        awaitUsed(0, 0);
    }

    /** Ends a node, and deletes what it has on its disks. */
    static void wipe(LocalNode node) throws IOException {
        node.kill();
        for (Path disk : node.disks()) {
            try (Stream<Path> tree = Files.walk(disk)) {
                for (Path entry : tree.skip(1).sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(entry);
                }
            }
        }
    }

    /** Flips a bit in a block of a shard, and gives its file. */
    static Path rot(LocalNode node, byte[] shard, int block) {
        return await().ignoreExceptions()
                .until(
                        () -> {
                            Path file = dataFile(node, shard);
                            try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
                                channel.write(
                                        ByteBuffer.wrap(new byte[] {(byte) (shard[block * 4 * KIB] ^ 1)}),
                                        block * 4L * KIB);
                            }
                            return file;
                        },
                        Files::exists);
    }

    private static Path dataFile(LocalNode node, byte[] shard) throws IOException {
        try (Stream<Path> all = Files.walk(node.disks().getFirst().resolve("data"))) {
            for (Path file :
                    all.filter(path -> path.toFile().length() == shard.length).toList()) {
                if (Arrays.equals(Files.readAllBytes(file), shard)) {
                    return file;
                }
            }
        }
        throw new IOException(node.name() + " has no such shard");
    }
}
