package io.cairn.storage.store.disk;

import io.cairn.storage.store.StoreDriver;
import io.cairn.storage.store.TestLoop;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;

/** Opens stores for tests, and tampers with their files. */
final class TestDisks {
    static final Tuning NO_CHECKPOINTS = new Tuning(Integer.MAX_VALUE, Duration.ofDays(1));
    static final Tuning CONSTANT_CHECKPOINTS = new Tuning(512 << 10, Duration.ofMillis(20));

    private TestDisks() {}

    /** A store on a loop of its own, whose failure fails the test. */
    static StoreDriver open(Path directory, Tuning tuning) throws IOException {
        TestLoop loop = new TestLoop();
        return new StoreDriver(DiskObjectStore.open(directory, loop, Assertions::fail, tuning), loop);
    }

    /** What killing the process would leave. No checkpoint may be running. */
    static Path copy(Path disk, Path target) throws IOException {
        try (Stream<Path> paths = Files.walk(disk)) {
            for (Path path : paths.toList()) {
                Files.copy(path, target.resolve(disk.relativize(path)));
            }
        }
        return target;
    }

    static List<Path> dataFiles(Path disk) throws IOException {
        try (Stream<Path> paths = Files.walk(disk.resolve("data"))) {
            return paths.filter(Files::isRegularFile).sorted().toList();
        }
    }

    static void flipBit(Path path, long position) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            file.seek(position);
            int value = file.read();
            file.seek(position);
            file.write(value ^ 0x10);
        }
    }

    static void zero(Path path, long position, int length) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            file.seek(position);
            file.write(new byte[length]);
        }
    }

    static void cut(Path path, long length) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            file.setLength(length);
        }
    }

    /** Runs a program that must succeed, and gives its output. */
    static String run(String... command) {
        try {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            String output = process.inputReader().readAllAsString();
            if (process.waitFor() != 0) {
                throw new IllegalStateException(String.join(" ", command) + " failed: " + output);
            }
            return output.strip();
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Drops a synced file from the page cache. */
    static void evict(Path file) {
        run("dd", "if=" + file, "iflag=nocache", "count=0");
    }
}
