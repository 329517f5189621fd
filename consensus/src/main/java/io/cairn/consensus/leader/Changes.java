package io.cairn.consensus.leader;

import io.cairn.consensus.Key;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A batch's writes as bytes: for each, a key and a value, both preceded by their length, which is -1 for a delete. */
public final class Changes {
    private static final int DELETED = -1;

    private Changes() {}

    /** Shows each key and value to the consumer, which keeps them. The value of a delete is null. */
    public static void forEach(ByteBuffer changes, BiConsumer<byte[], byte @Nullable []> consumer) {
        ByteBuffer in = changes.duplicate();
        while (in.hasRemaining()) {
            byte[] key = take(in, in.getInt());
            int length = in.getInt();
            consumer.accept(key, length == DELETED ? null : take(in, length));
        }
    }

    private static byte[] take(ByteBuffer in, int length) {
        byte[] bytes = new byte[length];
        in.get(bytes);
        return bytes;
    }

    static long sizeOf(Map<Address, Write> writes) {
        long size = 0;
        for (var write : writes.entrySet()) {
            size += sizeOf(write.getKey().key(), write.getValue());
        }
        return size;
    }

    static long sizeOf(Key key, Write write) {
        return 2L * Integer.BYTES + 1 + key.length() + write.encodedLength();
    }

    static ByteBuffer encode(Map<Address, Write> writes) {
        ByteBuffer out = ByteBuffer.allocate(Math.toIntExact(sizeOf(writes)));
        writes.forEach((address, write) -> {
            byte[] key = address.toBytes();
            byte[] value = write.encoded();
            out.putInt(key.length).put(key);
            if (value == null) {
                out.putInt(DELETED);
            } else {
                out.putInt(value.length).put(value);
            }
        });
        return out.flip();
    }
}
