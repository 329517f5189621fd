package io.cairn.metadata;

import com.google.protobuf.ByteString;
import io.cairn.consensus.Key;
import java.nio.ByteBuffer;

/** A name in a directory. */
record Place(long directory, ByteString name) {
    /** Where the root is kept: in a directory that does not exist. */
    static final Place ROOT = new Place(0, ByteString.EMPTY);

    static Place fromBytes(byte[] bytes) {
        return new Place(
                ByteBuffer.wrap(bytes).getLong(), ByteString.copyFrom(bytes, Long.BYTES, bytes.length - Long.BYTES));
    }

    byte[] toBytes() {
        byte[] bytes = new byte[Long.BYTES + name.size()];
        name.copyTo(ByteBuffer.wrap(bytes).putLong(directory));
        return bytes;
    }

    Key key() {
        return Key.of(toBytes());
    }
}
