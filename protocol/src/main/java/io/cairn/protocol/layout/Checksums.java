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
        return of(offset, data.nioBuffer());
    }

    /** Checksums the remaining bytes of {@code data}, without consuming them. */
    public static ByteString of(long offset, ByteBuffer data) {
        ByteBuffer sums = ByteBuffer.allocate(count(offset, data.remaining()) * Integer.BYTES);
        ByteBuffer piece = data.duplicate();
        CRC32C crc = new CRC32C();
        int pieceLength = BLOCK_SIZE - (int) (offset % BLOCK_SIZE);
        while (sums.hasRemaining()) {
            crc.reset();
            crc.update(piece.limit(Math.min(data.limit(), piece.position() + pieceLength)));
            sums.putInt((int) crc.getValue());
            pieceLength = BLOCK_SIZE;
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
