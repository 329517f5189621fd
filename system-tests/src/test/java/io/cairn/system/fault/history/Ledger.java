package io.cairn.system.fault.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;

/** The records of one file that their writers were told are durable. Any thread may add to it. */
public final class Ledger {
    /** For a writer that is not told where its record lands. */
    public static final long ANYWHERE = -1;

    private static final String KEY = "record";

    private final Map<Long, Long> offsets = new ConcurrentHashMap<>();

    /** It starts with its value, from which its length and its other bytes follow. */
    public static byte[] record(long value) {
        return Block.of(KEY, value, new SplittableRandom(value).nextInt(100, 4000));
    }

    public void acknowledge(long value, long offset) {
        offsets.put(value, offset);
    }

    public int size() {
        return offsets.size();
    }

    /** The file must be whole records and nothing else, none twice, with each that was acknowledged in its place. */
    public void check(Cairn cairn, CairnPath path) throws IOException {
        Map<Long, Long> found = new HashMap<>();
        try (InputStream file = new BufferedInputStream(cairn.read(path), 1 << 20)) {
            long offset = 0;
            for (byte[] record = next(file, offset); record.length > 0; record = next(file, offset)) {
                long value = ByteBuffer.wrap(record).getLong();
                assertThat(found.put(value, offset))
                        .as("an earlier place of record %d, which is at %d", value, offset)
                        .isNull();
                offset += record.length;
            }
        }
        offsets.forEach((value, offset) -> {
            assertThat(found.get(value)).as("the place of record %d", value).isNotNull();
            assertThat(offset).as("the offset given for record %d", value).isIn(ANYWHERE, found.get(value));
        });
    }

    private static byte[] next(InputStream file, long offset) throws IOException {
        file.mark(Long.BYTES);
        byte[] start = file.readNBytes(Long.BYTES);
        if (start.length == 0) {
            return start;
        }
        file.reset();
        byte[] record = record(ByteBuffer.wrap(Arrays.copyOf(start, Long.BYTES)).getLong());
        Block.requireSame("the record at " + offset, file.readNBytes(record.length), record);
        return record;
    }
}
