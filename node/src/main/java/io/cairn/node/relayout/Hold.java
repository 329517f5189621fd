package io.cairn.node.relayout;

import io.cairn.client.cluster.Futures;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Keeps writers off a file until it is closed or has run out. Nothing is lost if it lapses: the swap is refused. */
final class Hold implements AutoCloseable {
    /** With the recall before it and the second that it lingers after it, writers wait under 5 s. */
    private static final Duration LIMIT = Duration.ofSeconds(2);

    private static final System.Logger LOG = System.getLogger(Hold.class.getName());
    private static final long RENEWAL_MILLIS = 250;

    private final CountDownLatch closed = new CountDownLatch(1);
    private final Thread keeper;

    /** Prolongs a hold that has just been given. */
    Hold(ShardLink shard, long inode) {
        keeper = Thread.ofVirtual().start(() -> keep(shard, inode));
    }

    @Override
    public void close() throws InterruptedIOException {
        closed.countDown();
        try {
            keeper.join();
        } catch (InterruptedException e) {
            throw Futures.interrupted();
        }
    }

    private void keep(ShardLink shard, long inode) {
        long start = System.nanoTime();
        try {
            while (!closed.await(RENEWAL_MILLIS, TimeUnit.MILLISECONDS)
                    && System.nanoTime() - start < LIMIT.toNanos()) {
                shard.begin(inode, true);
            }
        } catch (IOException | InterruptedException e) {
            LOG.log(System.Logger.Level.DEBUG, "A hold has lapsed", e);
        }
    }
}
