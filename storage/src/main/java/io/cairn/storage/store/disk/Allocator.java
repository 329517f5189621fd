package io.cairn.storage.store.disk;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/**
 * Hands out files and slots of packs, and counts the blocks in use. Neither is ever handed out twice: a freed slot
 * becomes a hole in its pack, and a pack goes with its last slot.
 */
final class Allocator {
    static final int MAX_SLOT_BLOCKS = 32;

    private static final int PACK_BLOCKS = 16_384;
    private static final int HEAD_BYTES = 2 * Long.BYTES + Integer.BYTES;
    private static final int POOL_BYTES = Integer.BYTES + Long.BYTES;
    private static final long NO_PACK = 0;

    private final Contents contents;
    private final Map<Integer, Long> blocksByPool = new HashMap<>();
    private long usedBlocks;
    private long lastFile;
    private long pack;
    private int packEnd;
    private boolean changed;

    Allocator(Contents contents) throws IOException {
        this.contents = contents;
        byte[] saved = contents.get(Keys.ALLOCATION);
        ByteBuffer in = ByteBuffer.wrap(saved == null ? new byte[HEAD_BYTES] : saved);

        lastFile = in.getLong();
        pack = in.getLong();
        packEnd = in.getInt();
        while (in.hasRemaining()) {
            blocksByPool.put(in.getInt(), in.getLong());
        }
        usedBlocks = blocksByPool.values().stream().mapToLong(Long::longValue).sum();
    }

    long usedBlocks() {
        return usedBlocks;
    }

    Map<Integer, Long> blocksByPool() {
        return blocksByPool;
    }

    long lastFile() {
        return lastFile;
    }

    void addUsedBlocks(int pool, int blocks) {
        blocksByPool.merge(pool, (long) blocks, Long::sum);
        blocksByPool.remove(pool, 0L);
        usedBlocks += blocks;
        changed |= blocks != 0;
    }

    /** The first block of a new file. */
    BlockAddress newFile() {
        changed = true;
        return new BlockAddress(++lastFile, 0);
    }

    Extent newSlot(int blocks, Transaction transaction) throws IOException {
        if (pack == NO_PACK || packEnd + blocks > PACK_BLOCKS) {
            pack = newFile().file();
            packEnd = 0;
            setSlots(pack, 1, transaction);
        } else {
            setSlots(pack, slots(pack) + 1, transaction);
        }
        Extent slot = new Extent(new BlockAddress(pack, packEnd), blocks, true);
        packEnd += blocks;
        changed = true;
        return slot;
    }

    void free(Extent extent, Transaction transaction) throws IOException {
        if (!extent.packed()) {
            transaction.add(new Effect.RemoveFile(extent.file()));
        } else if (!extent.equals(Extent.NONE)) {
            freeSlot(extent, transaction);
        }
    }

    void save(Transaction transaction) {
        if (changed) {
            ByteBuffer out = ByteBuffer.allocate(HEAD_BYTES + blocksByPool.size() * POOL_BYTES);
            out.putLong(lastFile).putLong(pack).putInt(packEnd);
            blocksByPool.forEach((pool, blocks) -> out.putInt(pool).putLong(blocks));
            transaction.add(new Effect.Put(Keys.ALLOCATION, out.array()));
            changed = false;
        }
    }

    private void freeSlot(Extent slot, Transaction transaction) throws IOException {
        int left = slots(slot.file()) - 1;
        if (left > 0) {
            setSlots(slot.file(), left, transaction);
            transaction.add(new Effect.FreeBlocks(slot.first(), slot.blocks()));
            return;
        }
        transaction.add(new Effect.Delete(Keys.pack(slot.file())));
        transaction.add(new Effect.RemoveFile(slot.file()));
        if (slot.file() == pack) {
            pack = NO_PACK;
            changed = true;
        }
    }

    private int slots(long file) throws IOException {
        byte[] count = contents.get(Keys.pack(file));
        if (count == null) {
            throw new IOException("the index has lost track of pack " + Long.toHexString(file));
        }
        return ByteBuffer.wrap(count).getInt();
    }

    private static void setSlots(long file, int count, Transaction transaction) {
        byte[] value = ByteBuffer.allocate(Integer.BYTES).putInt(count).array();
        transaction.add(new Effect.Put(Keys.pack(file), value));
    }
}
