package io.cairn.protocol.layout;

import com.google.protobuf.ByteString;

/** Which slice of a split directory a name is in. Stored names are found by it, so golden vectors freeze it. */
public final class NameHash {
    public static final int SLICES = 64;

    private static final int SHIFT = Long.SIZE - Integer.numberOfTrailingZeros(SLICES);

    private NameHash() {}

    /** From 0 to 63. */
    public static int sliceOf(ByteString name) {
        long hash = name.size();
        for (int start = 0; start < name.size(); start += Long.BYTES) {
            long word = 0;
            for (int i = start; i < Math.min(start + Long.BYTES, name.size()); i++) {
                word = word << Byte.SIZE | Byte.toUnsignedLong(name.byteAt(i));
            }
            hash = StableHash.of(hash, word);
        }
        return (int) (hash >>> SHIFT);
    }
}
