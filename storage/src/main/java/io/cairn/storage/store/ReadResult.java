package io.cairn.storage.store;

import com.google.protobuf.ByteString;
import io.cairn.protocol.layout.Checksums;
import io.netty.buffer.ByteBuf;
import java.io.IOException;

/**
 * The answer to a read.
 *
 * @param <T> the form that the bytes take
 */
public sealed interface ReadResult<T> {
    /**
     * The bytes, which the receiver releases. There are none if the range lies past the object's end.
     *
     * @param offset where the bytes start in the object, a multiple of 4 KiB
     * @param checksums the stored ones, in the format of {@link Checksums}
     */
    record Found<T>(ObjectStat stat, long offset, int length, ByteString checksums, T data) implements ReadResult<T> {}

    /** There is no such object. */
    record Absent<T>() implements ReadResult<T> {}

    /** The stored bytes do not match their checksums. Only a verified read finds this out. */
    record Damaged<T>(ObjectStat stat) implements ReadResult<T> {}

    /** The store has failed. */
    record Failed<T>(IOException cause) implements ReadResult<T> {}

    /** Gives back {@code found} if its bytes match its checksums, and otherwise releases them. */
    static ReadResult<ByteBuf> verify(Found<ByteBuf> found) {
        if (Checksums.match(found.checksums(), found.offset(), found.data())) {
            return found;
        }
        found.data().release();
        return new Damaged<>(found.stat());
    }
}
