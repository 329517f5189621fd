package io.cairn.cli.bench;

import static io.cairn.cli.bench.Contents.BLOCK;
import static io.cairn.cli.bench.Contents.PAGE;

import io.cairn.cli.bench.Crew.Worker;
import io.cairn.cli.bench.Subject.Input;
import io.cairn.cli.bench.Subject.Output;
import io.cairn.cli.bench.Subject.RandomInput;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/** The workloads that move bytes. The files that they read are written when first needed, and kept. */
final class DataWork {
    private record BigFile(String path, long blocks) {}

    private final Subject subject;
    private final Scratch scratch;
    private final Scale scale;
    private final Crew crew;
    private @Nullable BigFile bigFile;
    private @Nullable String smallFiles;

    DataWork(Subject subject, Scratch scratch, Scale scale, Crew crew) {
        this.subject = subject;
        this.scratch = scratch;
        this.scale = scale;
        this.crew = crew;
    }

    Result write() throws IOException {
        String path = scratch.newDirectory() + "stream";
        Result result = writeStream(path);
        Scratch.expect(result.work() * BLOCK, subject.stat(path), "bytes", path);
        subject.delete(path);
        return result;
    }

    Result read(Duration time) throws IOException {
        BigFile file = cachedBigFile();
        return crew.run(1, time, _ -> {
            byte[] block = new byte[BLOCK];
            return _ -> readWhole(file.path(), block, file.blocks());
        });
    }

    Result randomRead(int threads, Duration time) throws IOException {
        BigFile file = cachedBigFile();
        Contents contents = new Contents(file.path());
        long pages = file.blocks() * (BLOCK / PAGE);
        return crew.run(threads, time, _ -> new Worker() {
            private final RandomInput in = subject.open(file.path());
            private final byte[] page = new byte[PAGE];

            @Override
            public long step(long turn) throws IOException {
                long position = ThreadLocalRandom.current().nextLong(pages) * PAGE;
                in.read(page, position);
                contents.verify(page, position, BLOCK);
                return 1;
            }

            @Override
            public void close() throws IOException {
                in.close();
            }
        });
    }

    Result append(Duration time) throws IOException {
        String path = scratch.newDirectory() + "log";
        Contents contents = new Contents(path);
        byte[] page = Contents.newBuffer(PAGE);
        DoubleStream.Builder millis = DoubleStream.builder();
        Result result;
        try (Output out = subject.create(path)) {
            result = crew.run(1, time, _ -> turn -> {
                contents.stamp(page, turn * PAGE);
                long start = System.nanoTime();
                out.write(page);
                out.sync();
                millis.add((System.nanoTime() - start) / 1e6);
                return 1;
            });
        }
        readWhole(path, page, result.work());
        return result.withValue(Samples.of(millis.build().toArray()).median());
    }

    Result smallWrite(int threads, Duration time) throws IOException {
        return writeSmall(scratch.newDirectory(), Long.MAX_VALUE, threads, time);
    }

    Result smallRead(int threads, Duration time) throws IOException {
        int files = Math.ceilDiv(scale.files(), 10);
        if (smallFiles == null) {
            smallFiles = scratch.newDirectory();
            writeSmall(smallFiles, files, Workbench.PREPARING_THREADS, Crew.NO_LIMIT);
        }
        String directory = smallFiles;
        return crew.run(threads, time, _ -> {
            byte[] page = new byte[PAGE];
            return _ -> readWhole(directory + ThreadLocalRandom.current().nextInt(files), page, 1);
        });
    }

    /** Reads the file once, so that every system starts with it in whatever cache it has. */
    private BigFile cachedBigFile() throws IOException {
        if (bigFile == null) {
            String path = scratch.newDirectory() + "stream";
            bigFile = new BigFile(path, writeStream(path).work());
        }
        readWhole(bigFile.path(), new byte[BLOCK], bigFile.blocks());
        return bigFile;
    }

    private Result writeStream(String path) throws IOException {
        Contents contents = new Contents(path);
        byte[] block = Contents.newBuffer(BLOCK);
        return crew.run(1, scale.patience(), _ -> new Worker() {
            private final Output out = subject.create(path);

            @Override
            public long step(long turn) throws IOException {
                if (turn == scale.bytes() / BLOCK) {
                    return 0;
                }
                out.write(contents.stamp(block, turn * BLOCK));
                return 1;
            }

            @Override
            public void close() throws IOException {
                out.close();
            }
        });
    }

    private Result writeSmall(String directory, long files, int threads, Duration time) throws IOException {
        return crew.run(threads, time, _ -> {
            byte[] page = Contents.newBuffer(PAGE);
            return turn -> {
                if (turn >= files) {
                    return 0;
                }
                String path = directory + turn;
                try (Output out = subject.create(path)) {
                    out.write(new Contents(path).stamp(page, 0));
                }
                return 1;
            };
        });
    }

    /** Reads and verifies a file that was written from so many buffers of this one's size, and gives that number. */
    private long readWhole(String path, byte[] buffer, long buffers) throws IOException {
        Contents contents = new Contents(path);
        try (Input in = subject.read(path)) {
            for (long i = 0; i < buffers; i++) {
                long position = i * buffer.length;
                int length = in.read(buffer);
                if (length < buffer.length) {
                    Scratch.expect(buffers * buffer.length, position + length, "bytes", path);
                }
                contents.verify(buffer, position, buffer.length);
            }
        }
        return buffers;
    }
}
