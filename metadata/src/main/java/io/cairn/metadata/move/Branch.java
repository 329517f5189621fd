package io.cairn.metadata.move;

import io.cairn.protocol.layout.NameHash;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** A directory that has names in this shard, with the weight of all at and below it here. */
final class Branch {
    /** For weight on the directory as a whole. */
    static final int NO_SLICE = -1;

    private final long directory;
    private final boolean isMovable;
    private final long inodes;
    private final BitSet slices;
    private final List<Branch> children = new ArrayList<>();
    private final float[] bySlice = new float[NameHash.SLICES];
    private double weight;

    /**
     * @param inodes at and below it
     * @param slices those of its names that this shard has
     */
    Branch(long directory, boolean isMovable, long inodes, BitSet slices) {
        this.directory = directory;
        this.isMovable = isMovable;
        this.inodes = inodes;
        this.slices = slices;
    }

    void add(int slice, double more) {
        weight += more;
        if (slice != NO_SLICE) {
            bySlice[slice] += (float) more;
        }
    }

    long directory() {
        return directory;
    }

    /** Whether it can go as a whole, which the root cannot, nor a split directory of another shard. */
    boolean isMovable() {
        return isMovable;
    }

    /** Whether giving it, or slices of it, moves at most so many inodes for each unit of weight. */
    boolean costsAtMost(double price) {
        return weight > 0 && inodes / weight <= price;
    }

    List<Integer> slices() {
        return slices.stream().boxed().toList();
    }

    List<Branch> children() {
        return children;
    }

    double weight() {
        return weight;
    }

    double weightOf(int slice) {
        return bySlice[slice];
    }
}
