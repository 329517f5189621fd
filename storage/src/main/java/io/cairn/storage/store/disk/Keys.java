package io.cairn.storage.store.disk;

import com.google.protobuf.ByteString;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.storage.store.KeyRange;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** The layout of the index. The first byte of a key says what it names. */
final class Keys {
    static final Key ALLOCATION = new Key(new byte[] {'a'});
    static final Key CHECKPOINTED_GENERATION = new Key(new byte[] {'g'});

    private static final byte CHECKSUMS = 'c';
    private static final byte OBJECT = 'o';
    private static final byte PACK = 'p';
    private static final byte RECORD = 'r';
    private static final int HASH_END = 1 + Integer.BYTES + Long.BYTES;
    private static final int ID_END = HASH_END + 3 * Long.BYTES;

    private Keys() {}

    static Key object(ObjectId id) {
        return new Key(putId(ByteBuffer.allocate(ID_END).put(OBJECT), id).array());
    }

    static ObjectId objectOf(Key key) {
        ByteBuffer in = ByteBuffer.wrap(key.bytes()).position(HASH_END);
        return new ObjectId(in.getInt(1), in.getLong(), in.getLong(), in.getLong());
    }

    /** Sorts before every object with this hash. */
    static Key beforeHash(int pool, long hash) {
        return new Key(ByteBuffer.allocate(HASH_END)
                .put(OBJECT)
                .putInt(pool)
                .putLong(hash)
                .array());
    }

    /** Sorts after every object with this hash. */
    static Key afterHash(int pool, long hash) {
        byte[] bytes = Arrays.copyOf(beforeHash(pool, hash).bytes(), ID_END + 1);
        Arrays.fill(bytes, HASH_END, bytes.length, (byte) 0xff);
        return new Key(bytes);
    }

    static Key checksumPage(ObjectId id, int page) {
        ByteBuffer out = ByteBuffer.allocate(ID_END + Integer.BYTES).put(CHECKSUMS);
        return new Key(putId(out, id).putInt(page).array());
    }

    static Key pack(long file) {
        return new Key(
                ByteBuffer.allocate(1 + Long.BYTES).put(PACK).putLong(file).array());
    }

    static Key record(ByteString key) {
        ByteBuffer out = ByteBuffer.allocate(1 + key.size()).put(RECORD);
        key.copyTo(out);
        return new Key(out.array());
    }

    static ByteString recordOf(Key key) {
        return ByteString.copyFrom(key.bytes(), 1, key.bytes().length - 1);
    }

    static Key endOf(KeyRange records) {
        return records.to() == null ? new Key(new byte[] {RECORD + 1}) : record(records.to());
    }

    private static ByteBuffer putId(ByteBuffer out, ObjectId id) {
        return out.putInt(id.pool())
                .putLong(id.hash())
                .putLong(id.content())
                .putLong(id.index())
                .putLong(id.generation());
    }
}
