package io.cairn.metadata.state;

import com.google.protobuf.ByteString;
import io.cairn.consensus.Key;
import java.nio.ByteBuffer;

/** A name in a directory. */
public record Place(long directory, ByteString name) {
    /** Where the root is kept: in a directory that does not exist. */
    public static final Place ROOT = new Place(0, ByteString.EMPTY);

    /** Another that does not exist. It keeps the files that have lost their last name but are still in use. */
    public static final long ORPHANAGE = -1;

    /** And one for the other inodes without a name, which are kept for the trash. */
    public static final long LIMBO = -2;

    public static Place ofOrphan(long inode) {
        return hidden(ORPHANAGE, inode);
    }

    public static Place inLimbo(long inode) {
        return hidden(LIMBO, inode);
    }

    private static Place hidden(long directory, long inode) {
        return new Place(
                directory, ByteString.copyFrom(ByteBuffer.allocate(Long.BYTES).putLong(0, inode)));
    }

    /** Whether what is kept here has no name. */
    public boolean isOrphan() {
        return directory == ORPHANAGE || directory == LIMBO;
    }

    public static Place fromBytes(byte[] bytes) {
        return new Place(
                ByteBuffer.wrap(bytes).getLong(), ByteString.copyFrom(bytes, Long.BYTES, bytes.length - Long.BYTES));
    }

    public byte[] toBytes() {
        byte[] bytes = new byte[Long.BYTES + name.size()];
        name.copyTo(ByteBuffer.wrap(bytes).putLong(directory));
        return bytes;
    }

    public Key key() {
        return Key.of(toBytes());
    }
}
