package io.cairn.protocol;

/** What every new cluster starts with. */
public final class Defaults {
    public static final long ROOT_INODE = 1;
    public static final int ROOT_SHARD = 1;
    public static final int POOL = 1;
    public static final int REPLICAS = 3;
    public static final int OBJECT_SIZE = 64 << 20;
    public static final long TRASH_SECONDS = 3 * 24 * 60 * 60;

    private Defaults() {}
}
