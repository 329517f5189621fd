package io.cairn.storage.store.disk;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * What one write adds to the journal: the effects of whole commits under one checksum. Frames are padded to 4 KiB, so
 * a torn write cannot harm an earlier one.
 *
 * @param serial counts the frames since the store was opened
 */
record Frame(long generation, long serial, ByteBuffer effects) {
    static final int ALIGNMENT = 4096;
    static final int HEADER_SIZE = 32;

    private static final int CHECKSUM_AT = 8;
    private static final int LENGTH_AT = 12;
    private static final int GENERATION_AT = 16;
    private static final int SERIAL_AT = 24;

    static long padded(long size) {
        return Math.ceilDiv(size, ALIGNMENT) * ALIGNMENT;
    }

    /** Fills {@code out}, which has the padded size, with transactions of one generation. */
    static void encode(long mark, long serial, long position, List<Transaction> transactions, ByteBuffer out) {
        out.position(HEADER_SIZE);
        for (Transaction transaction : transactions) {
            transaction.effects.forEach(effect -> effect.encode(out));
        }
        int end = out.position();
        out.putLong(0, mark)
                .putInt(LENGTH_AT, end - HEADER_SIZE)
                .putLong(GENERATION_AT, transactions.getFirst().generation)
                .putLong(SERIAL_AT, serial)
                .putInt(CHECKSUM_AT, checksum(out, end, position))
                .put(Blocks.ZEROS, 0, out.remaining())
                .flip();
    }

    /** The intact frame at a position, unless there is none or it is a leftover from before {@code generation}. */
    static @Nullable Frame read(FileChannel file, long position, long mark, long generation) throws IOException {
        ByteBuffer header = ByteBuffer.allocate(HEADER_SIZE);
        FileIo.read(file, position, header);
        int length = header.getInt(LENGTH_AT);
        if (header.getLong(0) != mark
                || header.getLong(GENERATION_AT) < generation
                || length < 0
                || length > file.size() - position - HEADER_SIZE) {
            return null;
        }
        ByteBuffer frame = ByteBuffer.allocate(HEADER_SIZE + length);
        FileIo.read(file, position, frame);
        return frame.getInt(CHECKSUM_AT) == checksum(frame, frame.limit(), position)
                ? new Frame(frame.getLong(GENERATION_AT), frame.getLong(SERIAL_AT), frame.slice(HEADER_SIZE, length))
                : null;
    }

    long size() {
        return padded(HEADER_SIZE + effects.limit());
    }

    /** Depends on where the frame belongs, so that one that a disk wrote elsewhere cannot pass for another. */
    private static int checksum(ByteBuffer frame, int end, long position) {
        CRC32C crc = new CRC32C();
        crc.update(frame.slice(LENGTH_AT, end - LENGTH_AT));
        return (int) (crc.getValue() ^ (position / ALIGNMENT));
    }
}
