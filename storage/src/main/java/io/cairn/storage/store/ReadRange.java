package io.cairn.storage.store;

import static io.cairn.protocol.layout.Checksums.BLOCK_SIZE;

/** The bytes that a read covers: whole blocks, of which only the object's last can be short. */
public record ReadRange(long offset, int length) {
    /** Widens a request to block borders and cuts it at the object's length. It may come out empty. */
    public static ReadRange covering(long offset, int length, long objectLength) {
        Bounds.checkTransfer(offset, length);
        long start = offset - offset % BLOCK_SIZE;
        long end = length == 0 ? start : Math.ceilDiv(offset + length, BLOCK_SIZE) * BLOCK_SIZE;
        return new ReadRange(start, (int) Math.max(0, Math.min(end, objectLength) - start));
    }
}
