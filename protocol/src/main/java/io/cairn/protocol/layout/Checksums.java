package io.cairn.protocol.layout;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * The checksums that travel with file bytes. A range of an object is cut wherever the object's offset is a multiple
 * of 4 KiB, and each piece has a big-endian CRC32C. Only the first and last piece can be short.
 */
public final class Checksums {
    public static final int BLOCK_SIZE = 4096;

    private Checksums() {}

    /** Checksums the readable bytes of {@code data}, which lie at {@code offset} in their object. */
    public static ByteString of(long offset, ByteBuf data) {
        return of(offset, data.readableBytes(), data.nioBuffers());
    }

    /** Checksums the remaining bytes of {@code data}, without consuming them. */
    public static ByteString of(long offset, ByteBuffer data) {
        return of(offset, data.remaining(), data);
    }

    private static ByteString of(long offset, int length, ByteBuffer... parts) {
        ByteBuffer sums = ByteBuffer.allocate(count(offset, length) * Integer.BYTES);
        CRC32C crc = new CRC32C();
        int leftInPiece = BLOCK_SIZE - (int) (offset % BLOCK_SIZE);
        for (ByteBuffer part : parts) {
            ByteBuffer cursor = part.duplicate();
            while (cursor.position() < part.limit()) {
                int step = Math.min(leftInPiece, part.limit() - cursor.position());
                crc.update(cursor.limit(cursor.position() + step));
                leftInPiece -= step;
                if (leftInPiece == 0) {
                    sums.putInt((int) crc.getValue());
                    crc.reset();
                    leftInPiece = BLOCK_SIZE;
                }
            }
        }
        if (sums.hasRemaining()) {
            sums.putInt((int) crc.getValue());
        }
        return UnsafeByteOperations.unsafeWrap(sums.array());
    }

    public static boolean match(ByteString expected, long offset, ByteBuf data) {
        return of(offset, data).equals(expected);
    }

    /** The number of checksums that a range has. */
    public static int count(long offset, int length) {
        return length == 0 ? 0 : (int) ((offset + length - 1) / BLOCK_SIZE - offset / BLOCK_SIZE + 1);
    }
}
