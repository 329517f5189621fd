package io.cairn.metadata.state;

import com.google.protobuf.ByteString;
import io.cairn.consensus.Key;
import java.nio.ByteBuffer;

/** A name in a directory. */
public record Place(long directory, ByteString name) {
    /** Where the root is kept: in a directory that does not exist. */
    public static final Place ROOT = new Place(0, ByteString.EMPTY);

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
