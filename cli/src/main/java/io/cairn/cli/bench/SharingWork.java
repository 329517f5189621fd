package io.cairn.cli.bench;

import static io.cairn.cli.bench.Contents.BLOCK;
import static io.cairn.cli.bench.Contents.PAGE;

import io.cairn.cli.bench.Crew.Worker;
import io.cairn.client.Access;
import io.cairn.client.Cairn;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnPath;
import io.cairn.client.Follower;
import io.cairn.client.RecordAppender;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAccumulator;

/** Two of Cairn's clients, each with a connection of its own, that work on one file. */
final class SharingWork {
    private final Scratch scratch;
    private final Scale scale;
    private final Crew crew;

    SharingWork(Scratch scratch, Scale scale, Crew crew) {
        this.scratch = scratch;
        this.scale = scale;
        this.crew = crew;
    }

    /** Gives the longest time from the start of an append until the other client had read the record. */
    Result follow(CairnSubject subject, Duration time) throws IOException {
        CairnPath path = CairnPath.of(scratch.newDirectory() + "queue");
        Contents contents = new Contents(path.toString());
        byte[] record = Contents.newBuffer(PAGE);
        byte[] received = new byte[PAGE];
        LongAccumulator longest = new LongAccumulator(Math::max, 0);
        try (Cairn other = Cairn.connect(subject.options());
                RecordAppender appender = subject.cairn().appender(path);
                Follower follower = other.follow(path, 0)) {
            Result result = crew.run(1, time, _ -> turn -> {
                long start = System.nanoTime();
                CompletableFuture<Long> appended = appender.appendAsync(contents.stamp(record, turn * PAGE));
                Scratch.expect(PAGE, follower.readNBytes(received, 0, PAGE), "more bytes", path.toString());
                longest.accumulate(System.nanoTime() - start);
                contents.verify(received, appended.join(), PAGE);
                return 1;
            });
            return result.withValue(longest.get() / 1e6);
        }
    }

    /** Each of one or two clients writes its own part of a file. */
    Result writeLazily(CairnSubject subject, int clients) throws IOException {
        CairnPath path = CairnPath.of(scratch.newDirectory() + "parts");
        Contents contents = new Contents(path.toString());
        long blocks = Math.max(1, scale.bytes() / BLOCK / clients);
        try (Cairn one = Cairn.connect(subject.options());
                Cairn other = Cairn.connect(subject.options());
                CairnFile first = one.openLazy(path, Access.CREATE);
                CairnFile second = other.openLazy(path, Access.READ_WRITE)) {
            List<CairnFile> files = List.of(first, second);
            Result result = crew.run(
                    clients,
                    Crew.NO_LIMIT,
                    client -> new Part(files.get(client), contents, client * blocks, (client + 1) * blocks));
            first.synchronize();
            byte[] block = new byte[BLOCK];
            for (long position = 0; position < clients * blocks * BLOCK; position += BLOCK) {
                Scratch.expect(BLOCK, first.read(ByteBuffer.wrap(block), position), "more bytes", path.toString());
                contents.verify(block, position, BLOCK);
            }
            subject.delete(path.toString());
            return result;
        }
    }

    private static final class Part implements Worker {
        private final byte[] block = Contents.newBuffer(BLOCK);
        private final CairnFile file;
        private final Contents contents;
        private final long end;
        private long next;

        Part(CairnFile file, Contents contents, long start, long end) {
            this.file = file;
            this.contents = contents;
            this.next = start;
            this.end = end;
        }

        @Override
        public long step(long turn) throws IOException {
            if (next == end) {
                return 0;
            }
            long position = next++ * BLOCK;
            file.write(ByteBuffer.wrap(contents.stamp(block, position)), position);
            return 1;
        }

        @Override
        public void close() throws IOException {
            file.propagate();
        }
    }
}
