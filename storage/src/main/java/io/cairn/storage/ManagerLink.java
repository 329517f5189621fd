package io.cairn.storage;

import io.cairn.protocol.wire.ChainReport;
import java.util.concurrent.CompletableFuture;

/** What storage needs from the node around it. Calls come from any of storage's threads, and must not block. */
public interface ManagerLink {
    /**
     * Sends a report to the manager's leader. It need not be retried, since another follows within 250 ms, and it
     * should fail within about a second if there is no answer.
     *
     * @return the newest committed epoch, read under the leader's lease after the report arrived. A lone member's read
     *     lease rests on this, so it must never come from a follower or a cache.
     */
    CompletableFuture<Long> report(ChainReport report);

    /**
     * Says that somebody has a map of this epoch. The node fetches it, from other nodes if the manager is away, and
     * passes it to {@link StorageRole#update}. Calls repeat while the map is missing, and a client can name an epoch
     * that does not exist.
     */
    void wantMap(long epoch);
}
