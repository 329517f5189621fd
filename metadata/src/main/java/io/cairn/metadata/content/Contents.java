package io.cairn.metadata.content;

import static io.cairn.protocol.wire.ErrorCode.EFBIG;
import static io.cairn.protocol.wire.ErrorCode.EINVAL;

import io.cairn.metadata.state.Refusal;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.Limits;
import io.cairn.protocol.layout.Extent;
import io.cairn.protocol.layout.Layouts;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.Layout;
import io.cairn.protocol.wire.Range;
import java.util.List;

/** The limits on a file's content, and the checks of what clients say about it. */
public final class Contents {
    /** Stands for that of reserved content, which is not known yet. No layout has more objects. */
    static final Layout FINEST_LAYOUT = Layout.newBuilder()
            .setPool(Defaults.POOL)
            .setObjectSize(Layouts.GRAIN)
            .build();

    /** Of written objects, and of granted ones. It keeps an inode's record small. */
    public static final int MAX_RANGES = 1024;

    /** Writers merge runs long before this. */
    public static final int MAX_SHARED_RUNS = 4 * MAX_RANGES;

    private Contents() {}

    public static Content.Builder empty(long id, Layout layout) {
        return Content.newBuilder().setId(id).setLayout(layout);
    }

    public static void checkLayout(Layout layout) throws Refusal {
        try {
            Layouts.check(layout);
        } catch (CairnException e) {
            throw Refusal.of(e);
        }
    }

    public static void checkNotNegative(long size) throws Refusal {
        if (size < 0) {
            throw Refusal.of(EINVAL, "a size cannot be negative");
        }
    }

    public static void checkSize(long size) throws Refusal {
        checkNotNegative(size);
        if (size > Limits.FILE_BYTES) {
            throw tooLarge();
        }
    }

    public static void checkObjects(Layout layout, List<Range> ranges) throws Refusal {
        bounded(ranges);
        long end = below(layout, Limits.FILE_BYTES).getEnd();
        for (Range range : ranges) {
            checkRange(range);
            if (range.getEnd() > end) {
                throw tooLarge();
            }
        }
    }

    public static void checkRange(Range range) throws Refusal {
        if (range.getStart() < 0 || range.getStart() > range.getEnd()) {
            throw Refusal.of(EINVAL, "a range ends before it starts");
        }
    }

    /** The written objects of a file of this size, with more that a client reports. */
    public static List<Range> written(Content content, long size, List<Range> reported) throws Refusal {
        checkObjects(content.getLayout(), reported);
        long end = below(content.getLayout(), size).getEnd();
        List<Range> written = content.getWrittenList();
        for (Range range : reported) {
            if (!Ranges.covers(content.getGrantedList(), range.getStart(), range.getEnd())) {
                throw Refusal.of(EINVAL, "objects were written that had not been granted");
            }
            if (range.getEnd() > end && range.getStart() < range.getEnd()) {
                throw Refusal.of(EINVAL, "objects were written past the end of the file");
            }
            written = Ranges.plus(written, range);
        }
        return written;
    }

    /** The granted objects, with more that a client asks for. */
    public static List<Range> grant(Layout layout, List<Range> granted, Range objects) throws Refusal {
        checkObjects(layout, List.of(objects));
        return bounded(Ranges.plus(granted, objects));
    }

    public static List<Range> bounded(List<Range> ranges) throws Refusal {
        if (ranges.size() > MAX_RANGES) {
            throw Refusal.of(EFBIG, "a file has at most " + MAX_RANGES + " runs of objects with holes between them");
        }
        return ranges;
    }

    /** The objects that a dense file of this size has. */
    public static Range below(Layout layout, long size) {
        return Extent.objects(layout, 0, size);
    }

    private static Refusal tooLarge() {
        return Refusal.of(EFBIG, "a file has at most " + Limits.FILE_BYTES + " bytes");
    }
}
