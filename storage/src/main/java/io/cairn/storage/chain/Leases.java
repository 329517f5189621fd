package io.cairn.storage.chain;

import io.cairn.protocol.map.ClusterMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;

/**
 * The read leases that a node holds and has granted. A lease names an epoch instead of groups: its holder may use it
 * only with a map at least that new, so it is good for no chain version that the grantor had already left.
 */
final class Leases {
    record Lease(long epoch, long end) {
        static Lease asked(long askedAt, long epoch) {
            return new Lease(epoch, askedAt + Timing.LEASE);
        }

        /** The nanoseconds left to a holder with this map. */
        long left(ClusterMap map, long now) {
            return epoch <= map.epoch() ? end - now : 0;
        }

        Lease orLater(Lease other) {
            return other.end - end > 0 ? other : this;
        }
    }

    private final long startedAt;
    private final Lease none;
    private final Map<String, Lease> fromPeers = new ConcurrentHashMap<>();
    private final AtomicReference<Lease> fromManager;
    private final Map<String, Long> grantedAt = new ConcurrentHashMap<>();

    Leases(long startedAt) {
        this.startedAt = startedAt;
        this.none = new Lease(0, startedAt);
        this.fromManager = new AtomicReference<>(none);
    }

    void receive(String peer, Lease lease) {
        fromPeers.merge(peer, lease, Lease::orLater);
    }

    void receiveFromManager(Lease lease) {
        fromManager.accumulateAndGet(lease, Lease::orLater);
    }

    Lease from(String peer) {
        return fromPeers.getOrDefault(peer, none);
    }

    Lease fromManager() {
        return Objects.requireNonNull(fromManager.get());
    }

    void grant(String peer, long now) {
        grantedAt.put(peer, now);
    }

    /** When all that this node has granted a peer so far is over. */
    long endOfGrantsTo(String peer) {
        return grantedAt.getOrDefault(peer, startedAt) + Timing.LEASE_WAIT;
    }

    /** When all that the node's earlier processes may have granted is over. */
    long endOfEarlierGrants() {
        return startedAt + Timing.LEASE_WAIT;
    }
}
