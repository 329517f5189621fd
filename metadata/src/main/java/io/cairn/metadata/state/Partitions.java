package io.cairn.metadata.state;

import com.google.protobuf.ByteString;
import io.cairn.metadata.stored.Partition;
import io.cairn.protocol.layout.NameHash;
import java.util.SortedSet;
import java.util.TreeSet;

/** Reads the partition of a split directory. */
public final class Partitions {
    private Partitions() {}

    /** The shard that has this name, or knows of its absence. */
    public static int ownerOf(Partition partition, ByteString name) {
        int slice = NameHash.sliceOf(name);
        return isMoving(partition) && !hasPassed(partition, name)
                ? partition.getBefore(slice)
                : partition.getSlices(slice);
    }

    /** Whether the cursor has been to the last name, and is now on its way from the first to its origin. */
    public static boolean hasWrapped(Partition partition) {
        return isAfter(partition.getOrigin(), partition.getCursor());
    }

    public static boolean isAfter(ByteString name, ByteString other) {
        return ByteString.unsignedLexicographicalComparator().compare(name, other) > 0;
    }

    public static boolean isMoving(Partition partition) {
        return partition.getBeforeCount() > 0;
    }

    /** Every shard that may have some of the names. */
    public static SortedSet<Integer> holders(Partition partition) {
        SortedSet<Integer> holders = new TreeSet<>(partition.getSlicesList());
        holders.addAll(partition.getBeforeList());
        return holders;
    }

    private static boolean hasPassed(Partition partition, ByteString name) {
        boolean afterOrigin = isAfter(name, partition.getOrigin());
        boolean upToCursor = !isAfter(name, partition.getCursor());
        return hasWrapped(partition) ? afterOrigin || upToCursor : afterOrigin && upToCursor;
    }
}
