package io.cairn.storage.chain;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import com.google.protobuf.UnsafeByteOperations;
import io.cairn.storage.store.KeyRange;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;

/** The keys of the records that chains keep in a store. Numbers are big-endian, so that they sort. */
final class Records {
    static final ByteString COUNTER = ByteString.copyFromUtf8("N");
    static final ByteString SCRUB = ByteString.copyFromUtf8("V");
    static final KeyRange STATES = KeyRange.withPrefix(ByteString.copyFromUtf8("S"));

    private Records() {}

    static ByteString state(long group) {
        return key('S', group);
    }

    static long groupOf(ByteString key) {
        return key.asReadOnlyByteBuffer().getLong(1);
    }

    static ByteString logSlot(long group, long sequence, Sizes sizes) {
        return key('L', group, Math.floorMod(sequence, sizes.logEntries()));
    }

    static KeyRange log(long group) {
        return KeyRange.withPrefix(key('L', group));
    }

    static ByteString client(long group, long client) {
        return key('C', group, client);
    }

    static KeyRange clients(long group) {
        return KeyRange.withPrefix(key('C', group));
    }

    static <T> T parse(Parser<T> parser, ByteString value) {
        try {
            return parser.parseFrom(value);
        } catch (InvalidProtocolBufferException e) {
            throw new UncheckedIOException("a replication record is damaged", e);
        }
    }

    private static ByteString key(char kind, long... numbers) {
        ByteBuffer key = ByteBuffer.allocate(1 + numbers.length * Long.BYTES).put((byte) kind);
        for (long number : numbers) {
            key.putLong(number);
        }
        return UnsafeByteOperations.unsafeWrap(key.array());
    }
}
