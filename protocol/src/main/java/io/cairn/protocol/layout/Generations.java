package io.cairn.protocol.layout;

import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.Range;
import io.cairn.protocol.wire.SharedRun;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Which generation each object of a file lies in: a frozen one that it shares, or else the one that is its own. */
public final class Generations {
    private Generations() {}

    /** The object to read. */
    public static ObjectId shown(Content content, long index) {
        SharedRun run = sharedAt(content, index);
        return run == null
                ? own(content, index)
                : new ObjectId(run.getPool(), content.getId(), index, run.getGeneration());
    }

    /** The object to write, once the index is not shared. */
    public static ObjectId own(Content content, long index) {
        return new ObjectId(content.getLayout().getPool(), content.getId(), index, content.getGeneration());
    }

    /** Whether the object of the file's own generation must exist. */
    public static boolean isOwnWritten(Content content, long index) {
        return Ranges.contains(content.getWrittenList(), index) && sharedAt(content, index) == null;
    }

    public static List<Range> ownWritten(Content content) {
        List<Range> own = content.getWrittenList();
        for (SharedRun run : content.getSharedList()) {
            own = Ranges.minus(own, objectsOf(run));
        }
        return own;
    }

    /** How many bytes of the shown object count, at the most. */
    public static int visibleLength(Content content, long index) {
        SharedRun run = sharedAt(content, index);
        return run == null ? Integer.MAX_VALUE : Extent.lengthBefore(content.getLayout(), index, run.getSize());
    }

    /** How many bytes a coded object was made of, some of which a truncate may have hidden since. */
    public static int codedLength(Content content, long index) {
        return Extent.lengthBefore(
                content.getLayout(),
                index,
                Objects.requireNonNull(sharedAt(content, index)).getCopiedSize());
    }

    public static @Nullable SharedRun sharedAt(Content content, long index) {
        int low = 0;
        int high = content.getSharedCount();
        while (low < high) {
            int middle = (low + high) >>> 1;
            SharedRun run = content.getShared(middle);
            if (index < run.getStart()) {
                high = middle;
            } else if (index >= run.getEnd()) {
                low = middle + 1;
            } else {
                return run;
            }
        }
        return null;
    }

    public static Range objectsOf(SharedRun run) {
        return Ranges.of(run.getStart(), run.getEnd());
    }

    /** Generations and content take their ids from one counter, so one number names a generation of some content. */
    public static long layer(long content, long generation) {
        return generation == 0 ? content : generation;
    }

    /** Whether a file has objects of its own under another id than its inode's, which then needs a record. */
    public static boolean needsOwnRecord(long inode, Content content) {
        return content.getGrantedCount() > 0 && layer(content.getId(), content.getGeneration()) != inode;
    }
}
