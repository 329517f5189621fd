package io.cairn.system.integrity;

import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import io.cairn.cli.local.LocalNode;
import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;

/** A file of one object, and the data file that holds it on each node's disk. */
record StoredFile(CairnPath path, ByteString content) {
    static final int BLOCK = 4096;
    private static final int SIZE = 2 << 20;

    static StoredFile write(Cairn cairn, String name) throws IOException {
        byte[] content = new byte[SIZE];
        new Random(name.hashCode()).nextBytes(content);
        try (OutputStream out = cairn.create(CairnPath.of(name))) {
            out.write(content);
        }
        return new StoredFile(CairnPath.of(name), ByteString.copyFrom(content));
    }

    ByteString read(Cairn cairn) throws IOException {
        try (InputStream in = cairn.read(path)) {
            return ByteString.copyFrom(in.readAllBytes());
        }
    }

    /** Flips a bit in a block, which must not be the first: that tells the data files apart. */
    void rot(LocalNode node, int block) throws IOException {
        overwrite(node, block, new byte[] {(byte) (content.byteAt(block * BLOCK) ^ 1)});
    }

    void overwrite(LocalNode node, int block, byte[] bytes) throws IOException {
        try (FileChannel channel = FileChannel.open(dataFile(node).orElseThrow(), StandardOpenOption.WRITE)) {
            channel.write(ByteBuffer.wrap(bytes), (long) block * BLOCK);
        }
    }

    void awaitSoundOn(List<LocalNode> nodes) {
        for (LocalNode node : nodes) {
            await().atMost(Duration.ofSeconds(60))
                    .ignoreException(NoSuchElementException.class)
                    .until(() -> ByteString.copyFrom(
                                    Files.readAllBytes(dataFile(node).orElseThrow()))
                            .equals(content));
        }
    }

    /** Deletes what a stopped node has on its disks. */
    static void wipe(LocalNode node) throws IOException {
        for (Path disk : node.disks()) {
            try (Stream<Path> tree = Files.walk(disk)) {
                for (Path entry : tree.skip(1).sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(entry);
                }
            }
        }
    }

    private Optional<Path> dataFile(LocalNode node) throws IOException {
        try (Stream<Path> tree = Files.walk(node.disks().getFirst().resolve("data"))) {
            for (Path file : tree.filter(Files::isRegularFile).toList()) {
                try (InputStream in = Files.newInputStream(file)) {
                    if (ByteString.copyFrom(in.readNBytes(BLOCK)).equals(content.substring(0, BLOCK))) {
                        return Optional.of(file);
                    }
                } catch (NoSuchFileException purged) {
                    // It was the data of a deleted file.
                }
            }
        }
        return Optional.empty();
    }
}
