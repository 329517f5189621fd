package io.cairn.system.mount;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a new directory, as {@code a} through one mount and as {@code b} through the other. */
abstract class Cases {
    private static final AtomicInteger DIRECTORIES = new AtomicInteger();

    final TwoMounts site;
    final String name = "test" + DIRECTORIES.incrementAndGet();
    final Path a;
    final Path b;

    interface Work {
        void on(Path mount, int side) throws Exception;
    }

    Cases(TwoMounts site) {
        this.site = site;
        a = site.directory.resolve("a").resolve(name);
        b = site.directory.resolve("b").resolve(name);
    }

    @BeforeEach
    void makeDirectory() throws IOException {
        Files.createDirectory(a);
    }

    /** Runs a script that must succeed, in which $A and $B are the directory, and $P is its path in Cairn. */
    String sh(String script) throws IOException, InterruptedException {
        return site.shell.ok(withPlaces(script));
    }

    String withPlaces(String script) {
        return "A='%s' B='%s' P=/%s\n%s".formatted(a, b, name, script);
    }

    /** Does the work through both mounts at once, as side 0 and side 1. */
    void onBoth(Work work) throws InterruptedException, ExecutionException {
        List<FutureTask<Void>> tasks = new ArrayList<>();
        for (Path mount : List.of(a, b)) {
            int side = tasks.size();
            tasks.add(new FutureTask<>(() -> {
                work.on(mount, side);
                return null;
            }));
            Thread.ofPlatform().daemon().start(tasks.getLast());
        }
        for (FutureTask<Void> task : tasks) {
            task.get();
        }
    }

    /** What one call of read(2) gives. */
    static byte[] read(FileChannel file, long position, int length) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(length);
        file.read(buffer, position);
        return Arrays.copyOf(buffer.array(), buffer.position());
    }

    static void write(FileChannel file, long position, byte[] bytes) throws IOException {
        assertThat(file.write(ByteBuffer.wrap(bytes), position)).isEqualTo(bytes.length);
    }

    static byte[] filled(int length, int value) {
        byte[] bytes = new byte[length];
        Arrays.fill(bytes, (byte) value);
        return bytes;
    }

    static List<String> names(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.map(entry -> entry.getFileName().toString()).sorted().toList();
        }
    }
}
