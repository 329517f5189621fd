package io.cairn.storage.store;

import com.google.protobuf.ByteString;
import io.cairn.protocol.layout.Checksums;
import io.cairn.protocol.layout.ObjectId;
import io.netty.buffer.ByteBuf;

/** A change to one object. One that is out of bounds cannot be built, so a commit never stops half way. */
public sealed interface ObjectChange {
    ObjectId object();

    /**
     * Writes the readable bytes of {@code data} without consuming them, creating the object if need be. A write of no
     * bytes leaves the length alone and only sets the stamp.
     *
     * @param checksums as {@link Checksums#of} gives them, and already verified by the caller. Only a copy of
     *     damaged blocks, whole, has ones that fail.
     * @param readHere whether reads will come to this disk first. If not, bulk data bypasses the page cache.
     */
    record Write(ObjectId object, long offset, ByteBuf data, ByteString checksums, Stamp stamp, boolean readHere)
            implements ObjectChange {
        /** A write to a backup copy. */
        public Write(ObjectId object, long offset, ByteBuf data, ByteString checksums, Stamp stamp) {
            this(object, offset, data, checksums, stamp, false);
        }

        public Write {
            Bounds.checkTransfer(offset, data.readableBytes());
            Bounds.checkLength(offset + data.readableBytes());
            int expected = Checksums.count(offset, data.readableBytes()) * Integer.BYTES;
            if (checksums.size() != expected) {
                throw new IllegalArgumentException(
                        "the write needs %d bytes of checksums, but has %d".formatted(expected, checksums.size()));
            }
        }
    }

    /**
     * Makes a range of the object what it is in another, and ends the object there. It must have the other's bytes, and end
     * in the block that starts at {@code offset}, or be absent for 0. Holes stay holes, and damage stays known.
     */
    record Copy(ObjectId object, ObjectId source, long offset, int length, Stamp stamp) implements ObjectChange {
        public Copy {
            Bounds.checkTransfer(offset, length);
            Bounds.checkLength(offset + length);
            if (offset % Checksums.BLOCK_SIZE != 0) {
                throw new IllegalArgumentException("a copy starts at a block's border, not at " + offset);
            }
        }
    }

    /** Cuts the object or extends it with a hole, creating it if need be. */
    record Truncate(ObjectId object, long length, Stamp stamp) implements ObjectChange {
        public Truncate {
            Bounds.checkLength(length);
        }
    }

    /** Removes the object, if it exists. */
    record Delete(ObjectId object) implements ObjectChange {}
}
