package io.cairn.protocol.map;

/** The numbers of inodes, content and sessions tell which shard handed them out. */
public final class Births {
    /** The bits above these hold the shard's id less one. */
    public static final int COUNTER_BITS = 48;

    private Births() {}

    /** The lowest number that belongs to a shard. It hands out those above it. */
    public static long baseOf(int shard) {
        return (shard - 1L) << COUNTER_BITS;
    }

    public static int shardOf(long id) {
        return (int) (id >>> COUNTER_BITS) + 1;
    }
}
