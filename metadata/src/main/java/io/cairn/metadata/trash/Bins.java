package io.cairn.metadata.trash;

import com.google.protobuf.ByteString;
import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.metadata.space.Records;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.TrashRecord;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.wire.TrashKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the trash. Each directory has a bin, with the names that were deleted from it. */
public final class Bins {
    /** No name holds it, so it sorts a name's versions before all longer names. */
    private static final byte[] END_OF_NAME = {0};

    private static final ByteString SLASH = ByteString.copyFromUtf8("/");

    private Bins() {}

    public static @Nullable Item find(Reader reader, TrashKey key) {
        TrashRecord record = reader.get(Tables.TRASH, rowKey(key));
        return record == null ? null : new Item(key, record);
    }

    /** The items of all bins: by directory, by name, and then the newest first. */
    public static List<Item> after(Reader reader, TrashKey after, int limit) {
        return scan(reader, Key.EMPTY, after, limit);
    }

    /** As {@link #after}, within the bin of that key. A version of 0 comes after all of its name. */
    public static List<Item> inBinAfter(Reader reader, TrashKey after, int limit) {
        return scan(reader, Key.of(after.getDirectory()), after, limit);
    }

    /** Through deleted directories too, by the names that they had. The root's is empty, and one past the limit is a slash. */
    public static ByteString pathOf(Reader reader, long directory, int limit) {
        ByteString path = ByteString.EMPTY;
        for (long number = directory; number != Defaults.ROOT_INODE && path.size() <= limit; ) {
            Inode inode = Records.inode(reader, number);
            ByteString name = inode.isGone()
                    ? inode.stored().getLastName().getName()
                    : inode.place().name();
            path = SLASH.concat(name).concat(path);
            number = inode.home();
        }
        return path.size() <= limit ? path : SLASH;
    }

    static Key rowKey(TrashKey key) {
        return new Place(key.getDirectory(), key.getName())
                .key()
                .and(END_OF_NAME)
                .and(~key.getVersion());
    }

    private static List<Item> scan(Reader reader, Key prefix, TrashKey after, int limit) {
        return reader.scan(Tables.TRASH, prefix, rowKey(after), limit).stream()
                .map(row -> new Item(keyOf(row.key()), row.value()))
                .toList();
    }

    private static TrashKey keyOf(Key row) {
        byte[] rest = row.bytesFrom(Long.BYTES);
        return TrashKey.newBuilder()
                .setDirectory(row.longAt(0))
                .setName(ByteString.copyFrom(rest, 0, rest.length - END_OF_NAME.length - Long.BYTES))
                .setVersion(~row.longAt(row.length() - Long.BYTES))
                .build();
    }
}
