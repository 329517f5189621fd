package io.cairn.storage.store.disk;

import static io.cairn.protocol.layout.Checksums.BLOCK_SIZE;

import io.cairn.protocol.layout.ObjectId;
import io.cairn.storage.store.ObjectChange;
import io.cairn.storage.store.ObjectStat;
import io.cairn.storage.store.Stamp;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * Turns one change of an object into effects. It keeps this true: a stored block holds the object's bytes up to the
 * end of the block or of the object, and its checksum covers exactly those.
 */
final class ObjectEditor {
    /** Below this, writing bytes twice is cheaper than syncing a second file. */
    private static final int MIN_BULK_BYTES = 128 << 10;

    private final Contents contents;
    private final Allocator allocator;
    private final Transaction transaction;
    private final ObjectId id;
    private final boolean existed;
    private final long oldLength;
    private final BlockTable table;
    private Extent extent;
    private int storedBlocks;

    private ObjectEditor(Contents contents, Allocator allocator, Transaction transaction, ObjectId id)
            throws IOException {
        this.contents = contents;
        this.allocator = allocator;
        this.transaction = transaction;
        this.id = id;
        ObjectEntry entry = ObjectEntry.find(contents, id);
        existed = entry != null;
        oldLength = entry == null ? 0 : entry.stat().length();
        extent = entry == null ? Extent.NONE : entry.extent();
        storedBlocks = entry == null ? 0 : entry.storedBlocks();
        table = new BlockTable(contents, id, extent);
    }

    static void apply(ObjectChange change, Contents contents, Allocator allocator, Transaction transaction)
            throws IOException {
        ObjectEditor editor = new ObjectEditor(contents, allocator, transaction, change.object());
        int before = editor.storedBlocks;
        switch (change) {
            case ObjectChange.Write write -> editor.write(write);
            case ObjectChange.Truncate(var _, long length, Stamp stamp) -> editor.truncate(length, stamp);
            case ObjectChange.Delete _ -> editor.delete();
            case ObjectChange.Copy copy -> {
                for (ObjectChange step : ObjectCopy.steps(copy, contents)) {
                    apply(step, contents, allocator, transaction);
                }
            }
        }
        allocator.addUsedBlocks(change.object().pool(), editor.storedBlocks - before);
    }

    private void write(ObjectChange.Write write) throws IOException {
        long offset = write.offset();
        ByteBuf data = write.data().slice();
        if (!data.isReadable()) {
            save(oldLength, write.stamp());
            return;
        }
        long end = offset + data.readableBytes();
        long length = Math.max(oldLength, end);
        int first = Blocks.containing(offset);
        int firstUntouched = makeRoom(Blocks.covering(end));
        if (first > Blocks.containing(oldLength)) {
            resizeBlockAt(oldLength, length);
        }

        // Only blocks that this write fills, and that no commit has touched, can be written ahead of the journal.
        long bulkStart = Blocks.start(Math.max(firstUntouched, Blocks.covering(offset)));
        long bulkEnd = end == length ? end : Blocks.start(Blocks.containing(end));
        boolean bulk = !extent.packed() && bulkEnd - bulkStart >= MIN_BULK_BYTES;
        if (bulk) {
            transaction.writeInPlace(
                    extent.address(Blocks.containing(bulkStart)),
                    data.slice((int) (bulkStart - offset), (int) (bulkEnd - bulkStart)),
                    write.readHere());
        }

        ByteBuffer checksums = write.checksums().asReadOnlyByteBuffer();
        for (int block = first; data.isReadable(); block++) {
            int checksum = checksums.getInt();
            int from = Blocks.bytesBefore(offset, block);
            int count = Blocks.bytesBefore(end, block) - from;
            int at = data.readerIndex();
            if (count < Blocks.bytesBefore(length, block)) {
                merge(block, length, bytes -> data.getBytes(at, bytes, from, count));
            } else if (bulk && Blocks.start(block) >= bulkStart) {
                setChecksum(block, checksum);
            } else {
                stage(block, ByteBufUtil.getBytes(data, at, count), checksum);
            }
            data.skipBytes(count);
        }
        save(length, write.stamp());
    }

    private void truncate(long length, Stamp stamp) throws IOException {
        if (length == 0) {
            freeAll();
        } else {
            freeFrom(Blocks.covering(length));
            resizeBlockAt(Math.min(oldLength, length), length);
        }
        save(length, stamp);
    }

    private void delete() throws IOException {
        if (existed) {
            freeAll();
            transaction.add(new Effect.Delete(Keys.object(id)));
        }
    }

    private void save(long length, Stamp stamp) {
        table.save(transaction);
        ObjectEntry entry = new ObjectEntry(new ObjectStat(length, stamp), extent, storedBlocks);
        transaction.add(new Effect.Put(Keys.object(id), entry.encode()));
    }

    /** Makes the extent at least this long, and gives the length it had. */
    private int makeRoom(int blocks) throws IOException {
        Extent old = extent;
        if (blocks <= old.blocks()) {
            return old.blocks();
        }
        if (!old.packed()) {
            extent = new Extent(old.first(), blocks, false);
            return old.blocks();
        }
        // Slots double, so that an object that grows by small appends moves only a few times.
        extent = blocks > Allocator.MAX_SLOT_BLOCKS
                ? new Extent(allocator.newFile(), blocks, false)
                : allocator.newSlot(Math.clamp(2L * old.blocks(), blocks, Allocator.MAX_SLOT_BLOCKS), transaction);
        for (int block = 0; block < old.blocks(); block++) {
            if (table.isStored(block)) {
                byte[] bytes = contents.block(old.address(block), Blocks.bytesBefore(oldLength, block));
                transaction.add(new Effect.WriteBlock(extent.address(block), bytes));
            }
        }
        allocator.free(old, transaction);
        return old.blocks();
    }

    /** Cuts or pads the block around {@code offset}, to suit the object's new length. */
    private void resizeBlockAt(long offset, long length) throws IOException {
        int block = Blocks.containing(offset);
        if (offset % BLOCK_SIZE != 0 && length != oldLength && table.isStored(block)) {
            merge(block, length, _ -> {});
        }
    }

    /**
     * Rewrites a block that keeps some of its old bytes. If those did not match their checksum, the new checksum is
     * made wrong by the same bits, so that the damage stays known until the whole block is replaced.
     */
    private void merge(int block, long length, Consumer<byte[]> edit) throws IOException {
        byte[] old = Blocks.ZEROS;
        int damage = 0;
        if (table.isStored(block)) {
            old = contents.block(extent.address(block), Blocks.bytesBefore(oldLength, block));
            damage = table.checksum(block) ^ Blocks.checksum(old, old.length);
        }
        byte[] bytes = Arrays.copyOf(old, Blocks.bytesBefore(length, block));
        edit.accept(bytes);
        stage(block, bytes, Blocks.checksum(bytes, bytes.length) ^ damage);
    }

    private void stage(int block, byte[] bytes, int checksum) throws IOException {
        transaction.add(new Effect.WriteBlock(extent.address(block), bytes));
        setChecksum(block, checksum);
    }

    private void setChecksum(int block, int checksum) throws IOException {
        if (!table.isStored(block)) {
            storedBlocks++;
        }
        table.set(block, checksum);
    }

    private void freeFrom(int first) throws IOException {
        int end = Math.min(extent.blocks(), Blocks.covering(oldLength));
        for (int block = first; block < end; block++) {
            if (table.isStored(block)) {
                table.clear(block);
                storedBlocks--;
            }
        }
        if (first < end) {
            transaction.add(new Effect.FreeBlocks(extent.address(first), end - first));
        }
    }

    private void freeAll() throws IOException {
        table.delete(transaction);
        storedBlocks = 0;
        allocator.free(extent, transaction);
        extent = Extent.NONE;
    }
}
