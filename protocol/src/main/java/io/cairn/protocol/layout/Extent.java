package io.cairn.protocol.layout;

import io.cairn.protocol.wire.Layout;
import io.cairn.protocol.wire.Range;

/** A run of a file's bytes that lies within one object: its index, and the place in it. */
public record Extent(long index, int offset, int length) {
    /** The longest extent that starts at a position of the file and has at most {@code limit} bytes. */
    public static Extent at(Layout layout, long position, long limit) {
        int size = layout.getObjectSize();
        int offset = (int) (position % size);
        return new Extent(position / size, offset, (int) Math.min(limit, size - offset));
    }

    /** The objects that hold a file's bytes from {@code start} up to {@code end}. */
    public static Range objects(Layout layout, long start, long end) {
        int size = layout.getObjectSize();
        long first = start / size;
        return Ranges.of(first, end <= start ? first : (end - 1) / size + 1);
    }

    /** How many bytes of an object lie before a position of the file. */
    public static int lengthBefore(Layout layout, long index, long position) {
        int size = layout.getObjectSize();
        return (int) Math.max(0, Math.min(size, position - index * size));
    }
}
