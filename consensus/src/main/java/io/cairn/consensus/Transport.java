package io.cairn.consensus;

import java.util.concurrent.CompletableFuture;

/** Carries messages between the hosts of a cluster, which it must have authenticated. */
@FunctionalInterface
public interface Transport {
    /** No message or reply is longer. */
    int MAX_MESSAGE_BYTES = 3 << 20;

    /**
     * Hands the message, which nobody changes afterwards, to {@link GroupHost#receive} on the named member and gives
     * its reply. It is called from many threads, event loops among them, and must not block. Messages may be lost or
     * reordered. The future should fail if the member is unreachable or its {@code receive} fails. A caller that tires
     * of waiting cancels it.
     */
    CompletableFuture<byte[]> send(String member, byte[] message);
}
