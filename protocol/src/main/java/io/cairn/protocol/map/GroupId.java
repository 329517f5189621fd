package io.cairn.protocol.map;

import io.cairn.protocol.layout.ObjectId;
import java.util.List;

/**
 * A placement group: the objects of a pool whose hashes start with {@code prefix}, which is {@code bits} long. One
 * more bit splits it in two without moving an object.
 */
public record GroupId(int pool, int bits, int prefix) {
    public static final int MAX_BITS = 30;

    /** The group of {@code bits} bits that a hash falls in. */
    public static GroupId containing(int pool, int bits, long hash) {
        return new GroupId(pool, bits, bits == 0 ? 0 : (int) (hash >>> (Long.SIZE - bits)));
    }

    public static GroupId decode(long id) {
        int marker = Integer.highestOneBit((int) id);
        return new GroupId((int) (id >>> Integer.SIZE), Integer.numberOfTrailingZeros(marker), (int) id ^ marker);
    }

    /** The pool in the high half; in the low half, the prefix behind a 1 that marks its length. */
    public long encode() {
        return (long) pool << Integer.SIZE | 1L << bits | prefix;
    }

    /** The two groups that this one splits into, the lower hashes first. */
    public List<GroupId> halves() {
        return List.of(new GroupId(pool, bits + 1, prefix << 1), new GroupId(pool, bits + 1, prefix << 1 | 1));
    }

    public boolean holds(ObjectId object) {
        return equals(containing(object.pool(), bits, object.hash()));
    }

    /** Whether the other group is this one, or came of splitting it. */
    public boolean contains(GroupId other) {
        return other.bits >= bits && equals(containing(other.pool, bits, other.firstHash()));
    }

    /** What {@link Crush} draws the group's disks with. A lower half has its parent's, so it stays where it is. */
    public long draw() {
        int lowerHalves = Math.min(bits, Integer.numberOfTrailingZeros(prefix));
        return new GroupId(pool, bits - lowerHalves, prefix >>> lowerHalves).encode();
    }

    /** The least hash of the group. Hashes compare as unsigned numbers. */
    public long firstHash() {
        return bits == 0 ? 0 : (long) prefix << (Long.SIZE - bits);
    }

    public long lastHash() {
        return firstHash() | -1L >>> bits;
    }

    @Override
    public String toString() {
        return "%d.%x/%d".formatted(pool, prefix, bits);
    }
}
