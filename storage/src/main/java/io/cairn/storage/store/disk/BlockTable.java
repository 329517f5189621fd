package io.cairn.storage.store.disk;

import io.cairn.protocol.layout.ObjectId;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Which blocks of one object are stored, and their checksums. All other blocks are holes, whatever their file holds:
 * that is why leftovers of a crash or a truncate cannot reappear.
 *
 * <p>The index keeps the table in pages, each a bitmap followed by the checksums up to its last stored block.
 */
final class BlockTable {
    private static final int PAGE_BLOCKS = Long.SIZE;
    private static final byte[] EMPTY_PAGE = new byte[Long.BYTES];

    private final Contents contents;
    private final ObjectId object;
    private final int pagesInUse;
    private final Map<Integer, byte[]> edited = new HashMap<>();
    private int currentNumber = -1;
    private byte[] current = EMPTY_PAGE;

    BlockTable(Contents contents, ObjectId object, Extent extent) {
        this.contents = contents;
        this.object = object;
        this.pagesInUse = Math.ceilDiv(extent.blocks(), PAGE_BLOCKS);
    }

    boolean isStored(int block) throws IOException {
        return (ByteBuffer.wrap(pageOf(block)).getLong(0) & bit(block)) != 0;
    }

    int checksum(int block) throws IOException {
        return ByteBuffer.wrap(pageOf(block)).getInt(slot(block % PAGE_BLOCKS));
    }

    void set(int block, int checksum) throws IOException {
        ByteBuffer page = edit(block);
        page.putLong(0, page.getLong(0) | bit(block)).putInt(slot(block % PAGE_BLOCKS), checksum);
    }

    void clear(int block) throws IOException {
        ByteBuffer page = edit(block);
        page.putLong(0, page.getLong(0) & ~bit(block));
    }

    void save(Transaction transaction) {
        edited.forEach((number, page) -> {
            Key key = Keys.checksumPage(object, number);
            int blocks = PAGE_BLOCKS
                    - Long.numberOfLeadingZeros(ByteBuffer.wrap(page).getLong());
            transaction.add(
                    blocks == 0 ? new Effect.Delete(key) : new Effect.Put(key, Arrays.copyOf(page, slot(blocks))));
        });
    }

    /** Deletes every page without reading any. */
    void delete(Transaction transaction) {
        for (int number = 0; number < pagesInUse; number++) {
            transaction.add(new Effect.Delete(Keys.checksumPage(object, number)));
        }
    }

    private byte[] pageOf(int block) throws IOException {
        int number = block / PAGE_BLOCKS;
        if (number != currentNumber) {
            byte[] page = edited.get(number);
            current = page != null ? page : load(number);
            currentNumber = number;
        }
        return current;
    }

    private byte[] load(int number) throws IOException {
        byte[] value = number < pagesInUse ? contents.get(Keys.checksumPage(object, number)) : null;
        return value == null ? EMPTY_PAGE : value;
    }

    private ByteBuffer edit(int block) throws IOException {
        byte[] page = pageOf(block);
        if (!edited.containsKey(currentNumber)) {
            current = Arrays.copyOf(page, slot(PAGE_BLOCKS));
            edited.put(currentNumber, current);
        }
        return ByteBuffer.wrap(current);
    }

    private static long bit(int block) {
        return 1L << (block % PAGE_BLOCKS);
    }

    private static int slot(int blockInPage) {
        return Long.BYTES + blockInPage * Integer.BYTES;
    }
}
