package io.cairn.storage.store.disk;

import io.cairn.protocol.layout.ObjectId;
import io.cairn.storage.store.ObjectStat;
import io.cairn.storage.store.Stamp;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What the index knows of an object, apart from its checksums.
 *
 * @param storedBlocks how many of its blocks are not holes
 */
record ObjectEntry(ObjectStat stat, Extent extent, int storedBlocks) {
    private static final int SIZE = 5 * Long.BYTES + 3 * Integer.BYTES + 1;

    static @Nullable ObjectEntry find(Contents contents, ObjectId id) throws IOException {
        byte[] value = contents.get(Keys.object(id));
        return value == null ? null : decode(value);
    }

    static ObjectEntry decode(byte[] value) {
        ByteBuffer in = ByteBuffer.wrap(value);
        return new ObjectEntry(
                new ObjectStat(in.getLong(), new Stamp(in.getLong(), in.getLong(), in.getLong())),
                new Extent(new BlockAddress(in.getLong(), in.getInt()), in.getInt(), in.get() != 0),
                in.getInt());
    }

    byte[] encode() {
        return ByteBuffer.allocate(SIZE)
                .putLong(stat.length())
                .putLong(stat.stamp().era())
                .putLong(stat.stamp().chainVersion())
                .putLong(stat.stamp().sequence())
                .putLong(extent.file())
                .putInt(extent.first().block())
                .putInt(extent.blocks())
                .put((byte) (extent.packed() ? 1 : 0))
                .putInt(storedBlocks)
                .array();
    }
}
