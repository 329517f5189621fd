package io.cairn.cli.bench;

import static io.cairn.cli.bench.Contents.BLOCK;

import io.cairn.cli.bench.Subject.Input;
import io.cairn.cli.bench.Subject.Output;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** The workloads on a set of files whose sizes are log-uniform, and the same in every run. */
final class MixedWork {
    private static final int FILES = 128;
    private static final int MOST_BYTES = 32 << 20;

    /** No file is larger than this part of a streamed one. */
    private static final int SHARE_OF_A_STREAM = 16;

    private interface Step {
        void take(String path, long size, byte[] block) throws IOException;
    }

    private final Subject subject;
    private final Scratch scratch;
    private final Crew crew;
    private final List<Long> sizes;
    private @Nullable String kept;

    MixedWork(Subject subject, Scratch scratch, Scale scale, Crew crew) {
        this.subject = subject;
        this.scratch = scratch;
        this.crew = crew;
        this.sizes = sizesUpTo(Math.min(MOST_BYTES, scale.bytes() / SHARE_OF_A_STREAM));
    }

    static List<Long> sizesUpTo(long most) {
        Random random = new Random(1);
        List<Long> sizes = new ArrayList<>();
        for (int file = 0; file < FILES; file++) {
            sizes.add((long) Math.pow((double) most, (file + random.nextDouble()) / FILES));
        }
        Collections.shuffle(sizes, random);
        return sizes;
    }

    Result write(int threads) throws IOException {
        String directory = scratch.newDirectory();
        Result result = onEach(directory, threads, this::writeOne);
        for (int file = 0; file < FILES; file++) {
            Scratch.expect(sizes.get(file), subject.stat(directory + file), "bytes", directory + file);
            subject.delete(directory + file);
        }
        return result;
    }

    Result read(int threads) throws IOException {
        if (kept == null) {
            kept = scratch.newDirectory();
            onEach(kept, threads, this::writeOne);
        }
        // A mount drops the kernel's caches at a trial's first read, which must not be timed.
        readOne(kept + 0, sizes.getFirst(), Contents.newBuffer(BLOCK));
        return onEach(kept, threads, this::readOne);
    }

    private Result onEach(String directory, int threads, Step step) throws IOException {
        Result bytes = crew.run(threads, Crew.NO_LIMIT, _ -> {
            byte[] block = Contents.newBuffer(BLOCK);
            return turn -> {
                if (turn >= FILES) {
                    return 0;
                }
                long size = sizes.get((int) turn);
                step.take(directory + turn, size, block);
                return size;
            };
        });
        return new Result(
                bytes.value() / BLOCK, Math.ceilDiv(bytes.work(), BLOCK), bytes.cpuSeconds(), bytes.tailMillis());
    }

    private void writeOne(String path, long size, byte[] block) throws IOException {
        Contents contents = new Contents(path);
        try (Output out = subject.create(path)) {
            for (long position = 0; position < size; position += BLOCK) {
                contents.stamp(block, position);
                out.write(size - position < BLOCK ? Arrays.copyOf(block, (int) (size - position)) : block);
            }
        }
    }

    private void readOne(String path, long size, byte[] block) throws IOException {
        Contents contents = new Contents(path);
        try (Input in = subject.read(path)) {
            for (long position = 0; position < size; position += BLOCK) {
                int wanted = (int) Math.min(BLOCK, size - position);
                byte[] read = wanted < BLOCK ? new byte[wanted] : block;
                Scratch.expect(position + wanted, position + in.read(read), "bytes", path);
                contents.verify(read, position, BLOCK);
            }
        }
    }
}
