package io.cairn.client.inode;

import io.cairn.client.cluster.Futures;
import java.util.concurrent.CompletableFuture;

/** A cache above the client, such as a kernel's. */
@FunctionalInterface
public interface CacheListener {
    /**
     * Drops the inode's attributes, its bytes and, for a directory, its names. It is called on the client's thread, and
     * the capability goes back when the result completes. Calls are served meanwhile, so a page fill never waits behind
     * its own recall.
     */
    CompletableFuture<?> recalled(long inode);

    /** No recall will come for a closed file, whose last name is going in a call that is sure to succeed. */
    default void deleted(long inode) {
        Futures.background(recalled(inode));
    }
}
