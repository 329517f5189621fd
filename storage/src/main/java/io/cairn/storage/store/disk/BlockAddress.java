package io.cairn.storage.store.disk;

import io.cairn.protocol.layout.Checksums;

/** One 4 KiB block of a data file. */
record BlockAddress(long file, int block) implements Comparable<BlockAddress> {
    long position() {
        return (long) block * Checksums.BLOCK_SIZE;
    }

    BlockAddress plus(int blocks) {
        return new BlockAddress(file, block + blocks);
    }

    @Override
    public int compareTo(BlockAddress other) {
        return file != other.file ? Long.compare(file, other.file) : Integer.compare(block, other.block);
    }
}
