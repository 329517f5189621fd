package io.cairn.bench.report;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import io.cairn.bench.rig.Site;
import io.cairn.cli.bench.Crew;
import io.cairn.cli.bench.Samples;
import io.cairn.cli.bench.Workload;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;

/** What the machine does with no distributed file system in the way. */
public enum Limit {
    THREE_COPIES("Three parallel synced copies (MiB/s)", Workload.WRITE),
    LOOPBACK("Loopback TCP (MiB/s)", Workload.READ),
    SYNC("4 KiB append and fdatasync (ms, median)", Workload.APPEND);

    private static final int MEBIBYTE = 1 << 20;
    private static final int COPIES = 3;

    private final String title;
    private final Workload bounded;

    Limit(String title, Workload bounded) {
        this.title = title;
        this.bounded = bounded;
    }

    String title() {
        return title;
    }

    public boolean bounds(Workload workload) {
        return workload == bounded;
    }

    public double measure(Site site, long bytes, Duration time) throws IOException {
        try (Crew crew = new Crew(() -> Duration.ZERO)) {
            return switch (this) {
                case THREE_COPIES -> threeCopies(crew, site.directory(), bytes / MEBIBYTE);
                case LOOPBACK -> loopback(crew, site.port(0), bytes / MEBIBYTE);
                case SYNC -> sync(crew, site.directory().resolve("log"), time);
            };
        }
    }

    private static double threeCopies(Crew crew, Path directory, long mebibytes) throws IOException {
        double rate = crew.run(COPIES, Duration.ZERO, copy -> _ -> {
                    ByteBuffer block = noise(MEBIBYTE);
                    try (FileChannel file = FileChannel.open(directory.resolve("copy" + copy), CREATE_NEW, WRITE)) {
                        for (long i = 0; i < mebibytes; i++) {
                            file.write(block.clear());
                        }
                        file.force(false);
                    }
                    return mebibytes;
                })
                .value();
        for (int copy = 0; copy < COPIES; copy++) {
            Files.delete(directory.resolve("copy" + copy));
        }
        return rate / COPIES;
    }

    private static double loopback(Crew crew, int port, long mebibytes) throws IOException {
        InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
        try (ServerSocketChannel server = ServerSocketChannel.open().bind(address);
                SocketChannel sender = SocketChannel.open(address);
                SocketChannel receiver = server.accept()) {
            ByteBuffer sent = noise(MEBIBYTE);
            ByteBuffer received = ByteBuffer.allocateDirect(MEBIBYTE);
            Crew.Worker send = _ -> {
                try (sender) {
                    for (long i = 0; i < mebibytes; i++) {
                        sender.write(sent.clear());
                    }
                }
                return 0;
            };
            Crew.Worker receive = _ -> Math.max(0, receiver.read(received.clear()));
            return crew.run(2, Crew.NO_LIMIT, thread -> thread == 0 ? send : receive)
                            .value()
                    / MEBIBYTE;
        }
    }

    private static double sync(Crew crew, Path path, Duration time) throws IOException {
        ByteBuffer page = noise(4096);
        DoubleStream.Builder millis = DoubleStream.builder();
        try (FileChannel file = FileChannel.open(path, CREATE_NEW, WRITE)) {
            crew.run(1, time, _ -> _ -> {
                long start = System.nanoTime();
                file.write(page.clear());
                file.force(false);
                millis.add((System.nanoTime() - start) / 1e6);
                return 1;
            });
        }
        Files.delete(path);
        return Samples.of(millis.build().toArray()).median();
    }

    private static ByteBuffer noise(int size) {
        byte[] bytes = new byte[size];
        new SplittableRandom().nextBytes(bytes);
        return ByteBuffer.allocateDirect(size).put(bytes);
    }
}
