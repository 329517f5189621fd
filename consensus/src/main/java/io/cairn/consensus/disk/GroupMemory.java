package io.cairn.consensus.disk;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * The memory that a node's groups share. The block cache is one for all. What each group has for itself is whole while
 * the node has a manager and a shard, and shrinks as more groups are opened. Close it after the hosts that use it.
 */
public final class GroupMemory implements AutoCloseable {
    private static final int WHOLE_SHARES = 2;

    private final RocksOptions options = new RocksOptions();
    private final AtomicInteger groups = new AtomicInteger();

    public RocksOptions options() {
        return options;
    }

    public void opened() {
        groups.incrementAndGet();
    }

    public void closed() {
        groups.decrementAndGet();
    }

    /** What one group may use now, of something that it would have so many bytes of alone. */
    public long shareOf(long bytes) {
        return bytes * WHOLE_SHARES / Math.max(WHOLE_SHARES, groups.get());
    }

    @Override
    public void close() {
        options.close();
    }
}
