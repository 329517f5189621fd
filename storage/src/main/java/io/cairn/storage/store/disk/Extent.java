package io.cairn.storage.store.disk;

/**
 * Where an object's blocks lie: in a slot of a pack, or in a file of its own.
 *
 * @param blocks the size of the slot; for a file of its own, the most blocks the object has ever reached, which makes
 *     everything beyond safe to write in place
 */
record Extent(BlockAddress first, int blocks, boolean packed) {
    /** For an object that has no bytes but holes. */
    static final Extent NONE = new Extent(new BlockAddress(0, 0), 0, true);

    long file() {
        return first.file();
    }

    BlockAddress address(int block) {
        return first.plus(block);
    }
}
