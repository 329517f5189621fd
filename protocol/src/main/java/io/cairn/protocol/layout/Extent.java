package io.cairn.protocol.layout;

import io.cairn.protocol.wire.Layout;
import io.cairn.protocol.wire.Range;
import java.util.List;

/**
 * A run of a file's bytes that lies within one object: its index, and the place in it.
 *
 * <p>A file is cut into stripe units. They are dealt round a <em>set</em> of objects, a row at a time, until those are
 * full, and then round the next set. Without striping, a set is one object and a unit fills it.
 */
public record Extent(long index, int offset, int length) {
    /** The extent from a position of the file to the end of its stripe unit, or to {@code limit} bytes if that is less. */
    public static Extent at(Layout layout, long position, long limit) {
        int unit = Layouts.unit(layout);
        int count = Layouts.count(layout);
        long unitInSet = position % setBytes(layout) / unit;
        int inUnit = (int) (position % unit);
        return new Extent(
                position / setBytes(layout) * count + unitInSet % count,
                (int) (unitInSet / count * unit) + inUnit,
                (int) Math.min(limit, unit - inUnit));
    }

    /**
     * The position in the file of an object's byte. The offset is below the object size, unless the file is not striped:
     * there an overflow lies where the next object starts.
     */
    public static long position(Layout layout, long index, int offset) {
        long unit = Layouts.unit(layout);
        int count = Layouts.count(layout);
        return index / count * setBytes(layout) + (offset / unit * count + index % count) * unit + offset % unit;
    }

    /** How many bytes of an object lie before a position of the file. */
    public static int lengthBefore(Layout layout, long index, long position) {
        long unit = Layouts.unit(layout);
        long row = unit * Layouts.count(layout);
        long distance = Math.max(0, position - position(layout, index, 0));
        return (int) Math.min(layout.getObjectSize(), distance / row * unit + Math.min(unit, distance % row));
    }

    /** How many bytes of some objects lie before a position of the file. */
    public static long bytesBefore(Layout layout, List<Range> objects, long position) {
        long firstPartial = position / setBytes(layout) * Layouts.count(layout);
        long pastPartial = firstPartial + Layouts.count(layout);
        long bytes = 0;
        for (Range range : objects) {
            bytes += Math.max(0, Math.min(range.getEnd(), firstPartial) - range.getStart()) * layout.getObjectSize();
            for (long index = Math.max(range.getStart(), firstPartial);
                    index < Math.min(range.getEnd(), pastPartial);
                    index++) {
                bytes += lengthBefore(layout, index, position);
            }
        }
        return bytes;
    }

    /**
     * The shortest range that has all of {@link #objectsOf}. It has no others if {@code start} is 0, or if the file is
     * not striped.
     */
    public static Range objects(Layout layout, long start, long end) {
        List<Range> exact = objectsOf(layout, start, end);
        if (exact.isEmpty()) {
            long index = at(layout, start, 0).index();
            return Ranges.of(index, index);
        }
        return Ranges.of(exact.get(0).getStart(), exact.get(exact.size() - 1).getEnd());
    }

    /** The objects that hold a file's bytes from {@code start} up to {@code end}, as a set of {@link Ranges}. */
    public static List<Range> objectsOf(Layout layout, long start, long end) {
        if (end <= start) {
            return List.of();
        }
        long setBytes = setBytes(layout);
        long firstSet = start / setBytes;
        long lastSet = (end - 1) / setBytes;
        if (firstSet == lastSet) {
            return plusWithinSet(List.of(), layout, start, end);
        }
        int count = Layouts.count(layout);
        List<Range> objects = plusWithinSet(List.of(), layout, start, (firstSet + 1) * setBytes);
        objects = Ranges.plus(objects, Ranges.of((firstSet + 1) * count, lastSet * count));
        return plusWithinSet(objects, layout, lastSet * setBytes, end);
    }

    private static List<Range> plusWithinSet(List<Range> objects, Layout layout, long start, long end) {
        int unit = Layouts.unit(layout);
        int count = Layouts.count(layout);
        long first = at(layout, start, 0).index();
        long setStart = first - first % count;
        long past = first + Math.min(count, (end - 1) / unit - start / unit + 1);
        List<Range> wrapped = Ranges.plus(objects, Ranges.of(setStart, past - count));
        return Ranges.plus(wrapped, Ranges.of(first, Math.min(past, setStart + count)));
    }

    private static long setBytes(Layout layout) {
        return (long) layout.getObjectSize() * Layouts.count(layout);
    }
}
