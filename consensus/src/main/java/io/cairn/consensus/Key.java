package io.cairn.consensus;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * An immutable string of bytes, ordered as unsigned. Numbers are big-endian, so those that are not negative sort by
 * value. For example, {@code Key.of(parent).and(name)} has the prefix {@code Key.of(parent)}.
 */
public final class Key implements Comparable<Key> {
    /** The key of a table's only row, and the prefix of every key. */
    public static final Key EMPTY = new Key(new byte[0]);

    private final byte[] bytes;

    private Key(byte[] bytes) {
        this.bytes = bytes;
    }

    /** Eight bytes. */
    public static Key of(long number) {
        return EMPTY.and(number);
    }

    /** Sixteen bytes. */
    public static Key of(long first, long second) {
        return new Key(ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(first)
                .putLong(second)
                .array());
    }

    /** A copy of the bytes. */
    public static Key of(byte[] bytes) {
        return new Key(bytes.clone());
    }

    /** The text in UTF-8. */
    public static Key of(String text) {
        return new Key(text.getBytes(UTF_8));
    }

    /** This key followed by eight bytes. */
    public Key and(long number) {
        return new Key(extendedBy(Long.BYTES).putLong(number).array());
    }

    /** This key followed by the bytes, with no length or separator. */
    public Key and(byte[] suffix) {
        return new Key(extendedBy(suffix.length).put(suffix).array());
    }

    private ByteBuffer extendedBy(int length) {
        return ByteBuffer.allocate(bytes.length + length).put(bytes);
    }

    public int length() {
        return bytes.length;
    }

    /** The number that starts {@code offset} bytes into the key. */
    public long longAt(int offset) {
        return ByteBuffer.wrap(bytes).getLong(offset);
    }

    /** A copy of the bytes from {@code offset} to the end. */
    public byte[] bytesFrom(int offset) {
        return Arrays.copyOfRange(bytes, offset, bytes.length);
    }

    public void copyTo(byte[] target, int offset) {
        System.arraycopy(bytes, 0, target, offset, bytes.length);
    }

    public boolean startsWith(Key prefix) {
        int length = prefix.bytes.length;
        return length <= bytes.length && Arrays.equals(bytes, 0, length, prefix.bytes, 0, length);
    }

    @Override
    public int compareTo(Key other) {
        return Arrays.compareUnsigned(bytes, other.bytes);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Key key && Arrays.equals(bytes, key.bytes);
    }

    @Override
    public int hashCode() {
        // Arrays.hashCode multiplies by 31, under which consecutive big-endian numbers collide in droves.
        int hash = 0;
        for (byte b : bytes) {
            hash = hash * 0x01000193 + b;
        }
        return hash;
    }

    @Override
    public String toString() {
        return HexFormat.of().formatHex(bytes);
    }
}
