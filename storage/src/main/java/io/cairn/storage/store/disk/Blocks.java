package io.cairn.storage.store.disk;

import static io.cairn.protocol.layout.Checksums.BLOCK_SIZE;

import java.util.zip.CRC32C;

/** Arithmetic on the 4 KiB blocks of an object. */
final class Blocks {
    /** Shared, and never changed. */
    static final byte[] ZEROS = new byte[BLOCK_SIZE];

    private Blocks() {}

    static int containing(long offset) {
        return (int) (offset / BLOCK_SIZE);
    }

    /** The number of blocks that {@code length} bytes take. */
    static int covering(long length) {
        return (int) Math.ceilDiv(length, BLOCK_SIZE);
    }

    static long start(int block) {
        return (long) block * BLOCK_SIZE;
    }

    /** How many bytes of a block lie before {@code offset}. */
    static int bytesBefore(long offset, int block) {
        return Math.clamp(offset - start(block), 0, BLOCK_SIZE);
    }

    static int checksum(byte[] bytes, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, 0, length);
        return (int) crc.getValue();
    }
}
