package io.cairn.client.capability;

import static io.cairn.protocol.wire.Interest.INTEREST_CACHE;
import static io.cairn.protocol.wire.Interest.INTEREST_NONE;
import static io.cairn.protocol.wire.Interest.INTEREST_OPEN;
import static io.cairn.protocol.wire.Interest.INTEREST_READ;
import static java.util.Objects.requireNonNull;

import io.cairn.client.cluster.Futures;
import io.cairn.protocol.wire.Grants;
import io.cairn.protocol.wire.Interest;
import io.cairn.protocol.wire.Recall;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The inodes that a client has an interest in, the least recently used first, and the way that interests go back. Each
 * is held at one shard, its home.
 */
final class Interests {
    private static final int MAX_INODES = 1 << 16;

    private final Map<Long, HeldInode> table = new LinkedHashMap<>(16, 0.75f, true);
    private final LongFunction<CompletableFuture<?>> emptyCachesAbove;

    Interests(LongFunction<CompletableFuture<?>> emptyCachesAbove) {
        this.emptyCachesAbove = emptyCachesAbove;
    }

    /**
     * Whether a grant shows that an inode has moved. Under a lease that has run out it may be from before the last move.
     * And an open file may have left its old home because this client was fenced there, which must not go unnoticed.
     */
    static boolean mayFollow(HeldInode held, Tenancy to) {
        return to.lease.isValid() && (held.pin == null || held.isLeased());
    }

    @Nullable
    HeldInode find(long inode) {
        return table.get(inode);
    }

    /** @param home counts only for an inode that is not held yet */
    HeldInode obtain(long inode, Tenancy home) {
        HeldInode held = table.get(inode);
        if (held == null) {
            held = new HeldInode(inode);
            held.home = home;
            home.inodes++;
            table.put(inode, held);
        }
        return held;
    }

    List<HeldInode> all() {
        return List.copyOf(table.values());
    }

    List<HeldInode> at(Tenancy home) {
        return table.values().stream().filter(held -> held.isAt(home)).toList();
    }

    void accept(Tenancy from, Grants grants, boolean mayCache) {
        if (grants.getLease() != from.releases.lease()) {
            return;
        }
        if (from.releases.covers(grants.getSerial())) {
            // The shard may still count them, so they are noted, and released in their time.
            grants.getReadList().forEach(inode -> obtain(inode, from));
            grants.getCacheList().forEach(inode -> obtain(inode, from));
            return;
        }
        from.releases.saw(grants.getSerial());
        grants.getReadList().forEach(inode -> raise(from, inode, false));
        grants.getCacheList().forEach(inode -> raise(from, inode, mayCache));
    }

    void recall(Tenancy from, Recall recall) {
        from.releases.saw(recall.getSerial());
        HeldInode held = obtain(recall.getInode(), from);
        if (held.isAt(from)) {
            lower(held, recall.getInterest(), true);
        } else {
            from.releases.add(held.number, INTEREST_NONE);
            from.releaseSoon();
        }
    }

    /** Gives an inode a new home. Others may have changed it on its way, so nothing that is cached of it stays. */
    void move(HeldInode held, Tenancy to) {
        if (held.has(INTEREST_CACHE) && !held.leaving) {
            held.givingUp = Futures.ended(emptyCachesAbove.apply(held.number));
        }
        stopCaching(held, INTEREST_NONE);
        Tenancy from = homeOf(held);
        from.releases.add(held.number, INTEREST_NONE);
        from.inodes--;
        to.inodes++;
        held.home = to;
    }

    /** Keeps at most this interest, and no more than an open file needs. */
    void lower(HeldInode held, Interest most, boolean urgent) {
        if (held.has(INTEREST_CACHE) && !held.leaving) {
            giveUpCache(held);
        }
        BooleanSupplier sameLease = sameLease(held);
        Futures.after(held.givingUp, () -> {
            if (sameLease.getAsBoolean() && !held.has(INTEREST_CACHE)) {
                release(held, most, urgent);
            }
        });
    }

    /** Stops using what is cached at once, though the caches above take longer. */
    void distrust(HeldInode held) {
        lower(held, INTEREST_READ, false);
        held.forgetAll();
    }

    /** Lets go of a file that is about to be deleted, and that no cache above can therefore be asked for. */
    void discard(HeldInode held) {
        Futures.background(emptyCachesAbove.apply(held.number));
        drop(held);
    }

    /** As {@link #discard}, where the caller sees to the caches above. */
    void drop(HeldInode held) {
        stopCaching(held, INTEREST_NONE);
        release(held, INTEREST_NONE, false);
    }

    void evict() {
        int excess = table.size() - MAX_INODES;
        if (excess > 0) {
            // In batches, since an inode stays in the table until the caches above have let go of it.
            table.values().stream()
                    .filter(held -> held.pin == null)
                    .limit(excess + MAX_INODES / 64L)
                    .filter(held -> !held.leaving)
                    .toList()
                    .forEach(held -> lower(held, INTEREST_NONE, false));
        }
    }

    /** Voids every interest at one shard, and completes when the caches above are empty. */
    CompletableFuture<?> restart(Tenancy home) {
        List<CompletableFuture<?>> emptying = new ArrayList<>();
        for (HeldInode held : at(home)) {
            if (held.has(INTEREST_CACHE)) {
                emptying.add(held.leaving ? held.givingUp : emptyCachesAbove.apply(held.number));
            }
            stopCaching(held, INTEREST_NONE);
            held.givingUp = Futures.done();
            if (held.pin == null) {
                remove(held);
            }
        }
        return Futures.all(emptying);
    }

    private void raise(Tenancy from, long inode, boolean cache) {
        HeldInode held = obtain(inode, from);
        if (!held.isAt(from)) {
            if (!mayFollow(held, from)) {
                return;
            }
            move(held, from);
        }
        Interest level = cache && held.givingUp.isDone() ? INTEREST_CACHE : INTEREST_READ;
        if (!held.has(level)) {
            held.interest = level;
        }
    }

    /** Reads go on under CACHE while the caches above are emptied, because emptying them waits for those reads. */
    private void giveUpCache(HeldInode held) {
        CompletableFuture<Void> givenUp = new CompletableFuture<>();
        held.leaving = true;
        held.givingUp = givenUp;
        BooleanSupplier sameLease = sameLease(held);
        Futures.after(emptyCachesAbove.apply(held.number), () -> {
            if (sameLease.getAsBoolean() && held.leaving) {
                stopCaching(held, INTEREST_READ);
            }
            Futures.after(held.pin == null ? Futures.done() : held.pin.readsEnded(), () -> givenUp.complete(null));
        });
    }

    private void release(HeldInode held, Interest most, boolean urgent) {
        Interest keep = INTEREST_NONE;
        if (held.pin != null) {
            keep = most == INTEREST_READ && held.pin.isReading() ? INTEREST_READ : INTEREST_OPEN;
        }
        held.interest = least(held.interest, keep);
        if (held.pin == null && !remove(held) && table.containsKey(held.number)) {
            return; // It has been dropped and granted anew meanwhile.
        }
        homeOf(held).releases.add(held.number, keep);
        if (urgent) {
            homeOf(held).releaseSoon();
        }
    }

    private boolean remove(HeldInode held) {
        boolean removed = table.remove(held.number, held);
        if (removed) {
            homeOf(held).inodes--;
        }
        return removed;
    }

    /** Tells later whether the inode is still held under the lease of this moment. */
    private static BooleanSupplier sameLease(HeldInode held) {
        Tenancy home = held.home;
        long lease = home == null ? 0 : home.releases.lease();
        return () -> home != null && held.isAt(home) && home.releases.lease() == lease;
    }

    private static Tenancy homeOf(HeldInode held) {
        return requireNonNull(held.home);
    }

    private static void stopCaching(HeldInode held, Interest most) {
        held.interest = least(held.interest, most);
        held.leaving = false;
        held.names = null;
        held.dropData();
    }

    private static Interest least(Interest one, Interest other) {
        return one.getNumber() <= other.getNumber() ? one : other;
    }
}
