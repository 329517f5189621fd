package io.cairn.cli.bench;

import io.cairn.cli.bench.Crew.Worker;
import io.cairn.protocol.layout.StableHash;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;

/** Appenders that share one file. Each waits until its record is durable before it sends the next. */
final class RecordWork {
    private static final int RECORD = 1 << 10;
    private static final int LAST_STAMP = RECORD - Long.BYTES;

    private final Scratch scratch;
    private final Crew crew;

    RecordWork(Scratch scratch, Crew crew) {
        this.scratch = scratch;
        this.crew = crew;
    }

    Result append(Subject.Appending subject, int threads, Duration time) throws IOException {
        String path = scratch.newDirectory() + "records";
        LongAdder promised = new LongAdder();
        Result result = crew.run(threads, time, _ -> new Worker() {
            private final Subject.Appender out = subject.appender(path);
            private final ByteBuffer record = ByteBuffer.wrap(Contents.newBuffer(RECORD));

            @Override
            public long step(long turn) throws IOException {
                long offset = out.append(
                        record.putLong(0, turn).putLong(LAST_STAMP, turn).array());
                promised.add(fingerprint(record, offset));
                return 1;
            }

            @Override
            public void close() throws IOException {
                out.close();
            }
        });
        Scratch.expect(result.work() * RECORD, subject.stat(path), "bytes", path);
        if (sumOfFingerprints(subject, path) != promised.sum()) {
            throw new IOException("the records of " + path + " are not at the offsets that their appends gave");
        }
        return result;
    }

    private static long sumOfFingerprints(Subject subject, String path) throws IOException {
        ByteBuffer record = ByteBuffer.allocate(RECORD);
        long sum = 0;
        try (Subject.Input in = subject.read(path)) {
            for (long offset = 0; in.read(record.array()) == RECORD; offset += RECORD) {
                sum += fingerprint(record, offset);
            }
        }
        return sum;
    }

    private static long fingerprint(ByteBuffer record, long offset) {
        return StableHash.of(offset, StableHash.of(record.getLong(0), record.getLong(LAST_STAMP)));
    }
}
