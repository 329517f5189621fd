package io.cairn.protocol.map;

/** The numbers of inodes, content and sessions tell which shard handed them out. */
public final class Births {
    /** The bits above these hold the shard's id less one. */
    public static final int COUNTER_BITS = 48;

    private Births() {}

    public static int shardOf(long id) {
        return (int) (id >>> COUNTER_BITS) + 1;
    }
}
