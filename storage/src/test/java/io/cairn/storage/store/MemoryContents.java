package io.cairn.storage.store;

import static io.cairn.protocol.layout.Checksums.BLOCK_SIZE;

import com.google.protobuf.ByteString;
import io.cairn.protocol.layout.Checksums;
import io.cairn.protocol.layout.ObjectId;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The objects and records of a {@link MemoryObjectStore} at one moment. */
final class MemoryContents {
    private static final Comparator<ObjectId> LISTING_ORDER = Comparator.comparingInt(ObjectId::pool)
            .thenComparing(ObjectId::hash, Long::compareUnsigned)
            .thenComparing(ObjectId::content, Long::compareUnsigned)
            .thenComparing(ObjectId::index, Long::compareUnsigned)
            .thenComparing(ObjectId::generation, Long::compareUnsigned);

    /** Never changed once stored, so that copies of the contents can share it. */
    record StoredObject(ObjectStat stat, NavigableMap<Long, Block> blocks) {}

    /** A block's bytes, zero past the object's end, and whether they have stopped matching their checksum. */
    record Block(ByteString bytes, boolean rotten) {}

    private static final Block HOLE = new Block(ByteString.copyFrom(new byte[BLOCK_SIZE]), false);

    final NavigableMap<ObjectId, StoredObject> objects = new TreeMap<>(LISTING_ORDER);
    final NavigableMap<ByteString, ByteString> records = new TreeMap<>(ByteString.unsignedLexicographicalComparator());

    MemoryContents copy() {
        MemoryContents copy = new MemoryContents();
        copy.objects.putAll(objects);
        copy.records.putAll(records);
        return copy;
    }

    void apply(ObjectChange change) {
        StoredObject old = objects.get(change.object());
        long length = old == null ? 0 : old.stat().length();
        NavigableMap<Long, Block> blocks = old == null ? new TreeMap<>() : new TreeMap<>(old.blocks());
        switch (change) {
            case ObjectChange.Write(var id, long offset, var data, var checksums, var stamp, var _) -> {
                write(blocks, length, offset, data.duplicate(), checksums.asReadOnlyByteBuffer());
                long end = data.isReadable() ? offset + data.readableBytes() : 0;
                objects.put(id, new StoredObject(new ObjectStat(Math.max(length, end), stamp), blocks));
            }
            case ObjectChange.Truncate(var id, long end, var stamp) -> {
                blocks.tailMap(Math.ceilDiv(end, BLOCK_SIZE), true).clear();
                blocks.computeIfPresent(end / BLOCK_SIZE, (_, block) -> cut(block, (int) (end % BLOCK_SIZE)));
                objects.put(id, new StoredObject(new ObjectStat(end, stamp), blocks));
            }
            case ObjectChange.Delete(var id) -> objects.remove(id);
            case ObjectChange.Copy(var id, var source, long offset, int count, var stamp) -> {
                blocks.putAll(objects.get(source).blocks().tailMap(offset / BLOCK_SIZE));
                objects.put(id, new StoredObject(new ObjectStat(length, stamp), blocks));
                apply(new ObjectChange.Truncate(id, offset + count, stamp));
            }
        }
    }

    void apply(RecordChange change) {
        switch (change) {
            case RecordChange.Put(var key, var value) -> records.put(key, value);
            case RecordChange.Delete(var key) -> records.remove(key);
            case RecordChange.DeleteRange(var range) -> within(range).clear();
        }
    }

    NavigableMap<ByteString, ByteString> within(KeyRange range) {
        if (range.to() == null) {
            return records.tailMap(range.from(), true);
        }
        boolean backwards = records.comparator().compare(range.from(), range.to()) > 0;
        return records.subMap(range.from(), true, backwards ? range.from() : range.to(), false);
    }

    void rot(ObjectId id, long offset) {
        objects.computeIfPresent(id, (_, object) -> {
            NavigableMap<Long, Block> blocks = new TreeMap<>(object.blocks());
            blocks.computeIfPresent(offset / BLOCK_SIZE, (_, block) -> new Block(block.bytes(), true));
            return new StoredObject(object.stat(), blocks);
        });
    }

    static ReadResult.Found<ByteBuf> read(StoredObject object, ReadRange range) {
        ByteBuffer bytes = ByteBuffer.allocate(range.length() + BLOCK_SIZE);
        long first = range.offset() / BLOCK_SIZE;
        int count = Checksums.count(range.offset(), range.length());
        for (int i = 0; i < count; i++) {
            object.blocks().getOrDefault(first + i, HOLE).bytes().copyTo(bytes);
        }
        ByteBuf data = Unpooled.wrappedBuffer(bytes.array(), 0, range.length());
        ByteString checksums = Checksums.of(range.offset(), data);
        for (int i = 0; i < count; i++) {
            if (object.blocks().getOrDefault(first + i, HOLE).rotten()) {
                data.setByte(i * BLOCK_SIZE, data.getByte(i * BLOCK_SIZE) ^ 1);
            }
        }
        return new ReadResult.Found<>(object.stat(), range.offset(), range.length(), checksums, data);
    }

    private static void write(
            NavigableMap<Long, Block> blocks, long oldLength, long offset, ByteBuf data, ByteBuffer checksums) {
        for (long at = offset; data.isReadable(); ) {
            int within = (int) (at % BLOCK_SIZE);
            int count = Math.min(BLOCK_SIZE - within, data.readableBytes());
            Block old = blocks.getOrDefault(at / BLOCK_SIZE, HOLE);
            byte[] bytes = old.bytes().toByteArray();
            boolean sound = Checksums.of(at, data.slice(data.readerIndex(), count))
                            .asReadOnlyByteBuffer()
                            .getInt()
                    == checksums.getInt();
            data.readBytes(bytes, within, count);
            boolean replaced = within == 0 && (count == BLOCK_SIZE || at + count >= oldLength);
            blocks.put(at / BLOCK_SIZE, new Block(ByteString.copyFrom(bytes), !sound || (old.rotten() && !replaced)));
            at += count;
        }
    }

    private static Block cut(Block block, int length) {
        byte[] bytes = block.bytes().toByteArray();
        Arrays.fill(bytes, length, BLOCK_SIZE, (byte) 0);
        return new Block(ByteString.copyFrom(bytes), block.rotten());
    }
}
