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
        boolean isBehind = isMoving(partition)
                && ByteString.unsignedLexicographicalComparator().compare(name, partition.getCursor()) > 0;
        return isBehind ? partition.getBefore(slice) : partition.getSlices(slice);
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
}
