package io.cairn.system.fault.history;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Bytes that describe themselves: a value, then noise that depends on the value, the key and the length. */
public final class Block {
    private Block() {}

    public static byte[] of(String key, long value, int length) {
        byte[] bytes = new byte[length];
        long seed = new SplittableRandom(((long) key.hashCode() << 32) | length).nextLong();
        new SplittableRandom(seed + value).nextBytes(bytes);
        ByteBuffer.wrap(bytes).putLong(value);
        return bytes;
    }

    /** What a file holds after a write. */
    public static byte[] writtenInto(byte[] before, int position, byte[] bytes) {
        byte[] after = Arrays.copyOf(before, Math.max(before.length, position + bytes.length));
        System.arraycopy(bytes, 0, after, position, bytes.length);
        return after;
    }

    /** The value of a block that is whole and belongs to the key. Anything else is a violation. */
    public static long valueOf(String key, byte[] bytes) {
        if (bytes.length < 2 * Long.BYTES) {
            throw new AssertionError("wrong bytes: " + key + " has only " + bytes.length);
        }
        long value = ByteBuffer.wrap(bytes).getLong();
        requireSame(key + ", which starts as value " + value + ",", bytes, of(key, value, bytes.length));
        return value;
    }

    public static void requireSame(String what, byte[] found, byte[] expected) {
        int at = Arrays.mismatch(found, expected);
        if (at >= 0) {
            throw new AssertionError("wrong bytes: %s differs from byte %d on; it has %d and should have %d"
                    .formatted(what, at, found.length, expected.length));
        }
    }
}
