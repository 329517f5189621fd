package io.cairn.cli.bench;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * The bytes of one file: noise, with a stamp at both ends of each 4 KiB page that depends on the file and the position.
 * Stamps cost next to nothing to write and check, and they expose a page that is missing, shifted or another file's.
 */
public final class Contents {
    static final int PAGE = 4 << 10;
    public static final int BLOCK = 1 << 20;

    private static final int LAST_STAMP = PAGE - Long.BYTES;
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final byte[] NOISE = noise();

    private final String path;

    public Contents(String path) {
        this.path = path;
    }

    /** A buffer to {@link #stamp}, of a page or a block. It serves positions that are multiples of its size. */
    public static byte[] newBuffer(int size) {
        return Arrays.copyOf(NOISE, size);
    }

    /** Turns a {@link #newBuffer} into this file's bytes at a position. */
    public byte[] stamp(byte[] buffer, long position) {
        for (int page = 0; page < buffer.length; page += PAGE) {
            LONGS.set(buffer, page, stampAt(position + page));
            LONGS.set(buffer, page + LAST_STAMP, stampAt(position + page));
        }
        return buffer;
    }

    /**
     * Checks the stamps of all pages in a buffer, and every byte of its first page and of a last that is short.
     *
     * @param writeSize the size of the buffers that the file was written from
     */
    public void verify(byte[] buffer, long position, int writeSize) throws IOException {
        int whole = buffer.length / PAGE * PAGE;
        for (int page = 0; page < whole; page += PAGE) {
            long stamp = stampAt(position + page);
            if ((long) LONGS.get(buffer, page) != stamp || (long) LONGS.get(buffer, page + LAST_STAMP) != stamp) {
                throw wrongAt(position + page);
            }
        }
        int noise = (int) (position % writeSize);
        if (whole > 0
                && !Arrays.equals(buffer, Long.BYTES, LAST_STAMP, NOISE, noise + Long.BYTES, noise + LAST_STAMP)) {
            throw wrongAt(position);
        }
        if (whole < buffer.length) {
            byte[] last = stamp(Arrays.copyOfRange(NOISE, noise + whole, noise + whole + PAGE), position + whole);
            if (!Arrays.equals(buffer, whole, buffer.length, last, 0, buffer.length - whole)) {
                throw wrongAt(position + whole);
            }
        }
    }

    private long stampAt(long position) {
        return ((long) path.hashCode() << Integer.SIZE) + position / PAGE + 1;
    }

    private IOException wrongAt(long position) {
        return new IOException(
                "the 4 KiB at byte " + position + " of " + path + " were read back differently than they were written");
    }

    private static byte[] noise() {
        byte[] bytes = new byte[BLOCK];
        new SplittableRandom(1).nextBytes(bytes);
        return bytes;
    }
}
