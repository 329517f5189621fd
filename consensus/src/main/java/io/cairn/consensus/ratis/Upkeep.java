package io.cairn.consensus.ratis;

import io.cairn.consensus.disk.GroupMemory;
import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.ratis.util.function.CheckedRunnable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A member's background thread, on which at most a checkpoint and a sweep wait. Checkpoints are taken here rather than
 * by Ratis, which would stop applying, and so committing, meanwhile.
 */
final class Upkeep implements Executor, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Upkeep.class);

    /** The log between checkpoints, which bounds the time to restart, and what RocksDB buffers. */
    private static final long CHECKPOINT_BYTES = Long.getLong("cairn.checkpoint.bytes", 16 << 20);

    /** What an entry costs in memory and in replaying, besides its changes. */
    private static final int ENTRY_OVERHEAD = 256;

    private final AtomicBoolean checkpointing = new AtomicBoolean();
    private final CheckedRunnable<IOException> checkpoint;
    private final GroupMemory memory;
    private final ExecutorService thread;
    private long bytesSinceCheckpoint;

    Upkeep(String group, GroupMemory memory, CheckedRunnable<IOException> checkpoint) {
        this.memory = memory;
        this.checkpoint = checkpoint;
        this.thread = new ThreadPoolExecutor(
                0,
                1,
                1,
                TimeUnit.MINUTES,
                new LinkedBlockingQueue<>(),
                Thread.ofPlatform().name(group + "-upkeep").daemon().factory(),
                new ThreadPoolExecutor.DiscardPolicy());
    }

    /** Called by the applying thread after each entry. */
    void applied(int bytes) {
        bytesSinceCheckpoint += bytes + ENTRY_OVERHEAD;
        if (bytesSinceCheckpoint >= memory.shareOf(CHECKPOINT_BYTES) && checkpointing.compareAndSet(false, true)) {
            bytesSinceCheckpoint = 0;
            execute(this::takeCheckpoint);
        }
    }

    private void takeCheckpoint() {
        try {
            checkpoint.run();
        } catch (IOException | RuntimeException e) {
            LOG.error("Cannot take a checkpoint. Nothing is lost, but the log grows until one succeeds.", e);
        } finally {
            checkpointing.set(false);
        }
    }

    @Override
    public void execute(Runnable task) {
        thread.execute(task);
    }

    /** Waits for the work in hand. */
    @Override
    public void close() {
        thread.close();
    }
}
