package io.cairn.client.capability;

import static io.cairn.protocol.wire.Interest.INTEREST_CACHE;
import static io.cairn.protocol.wire.Interest.INTEREST_NONE;
import static io.cairn.protocol.wire.Interest.INTEREST_OPEN;
import static io.cairn.protocol.wire.Interest.INTEREST_READ;

import io.cairn.client.cluster.Futures;
import io.cairn.protocol.wire.Grants;
import io.cairn.protocol.wire.Interest;
import io.cairn.protocol.wire.Recall;
import io.cairn.protocol.wire.Release;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** The inodes that a client has an interest in, the least recently used first, and the way that interests go back. */
final class Interests {
    private static final int MAX_INODES = 1 << 16;

    private final Map<Long, HeldInode> table = new LinkedHashMap<>(16, 0.75f, true);
    private final LongFunction<CompletableFuture<?>> emptyCachesAbove;
    private final Runnable onUrgentRelease;
    private List<Release> releases = new ArrayList<>();
    private long lease;
    /** The newest grant or recall that has arrived. */
    private long seen;
    /** A release covers the grants up to here, so one of them that arrives late is void. */
    private long released;

    Interests(LongFunction<CompletableFuture<?>> emptyCachesAbove, Runnable onUrgentRelease) {
        this.emptyCachesAbove = emptyCachesAbove;
        this.onUrgentRelease = onUrgentRelease;
    }

    @Nullable
    HeldInode find(long inode) {
        return table.get(inode);
    }

    HeldInode obtain(long inode) {
        return table.computeIfAbsent(inode, HeldInode::new);
    }

    List<HeldInode> all() {
        return List.copyOf(table.values());
    }

    boolean isEmpty() {
        return table.isEmpty() && releases.isEmpty();
    }

    void accept(Grants grants, boolean mayCache) {
        if (grants.getLease() != lease) {
            return;
        }
        if (grants.getSerial() <= released) {
            // The shard may still count them, so they are noted, and released in their time.
            grants.getReadList().forEach(this::obtain);
            grants.getCacheList().forEach(this::obtain);
            return;
        }
        seen = Math.max(seen, grants.getSerial());
        grants.getReadList().forEach(inode -> raise(obtain(inode), INTEREST_READ));
        for (long inode : grants.getCacheList()) {
            HeldInode held = obtain(inode);
            raise(held, mayCache && held.givingUp.isDone() ? INTEREST_CACHE : INTEREST_READ);
        }
    }

    void recall(Recall recall) {
        seen = Math.max(seen, recall.getSerial());
        lower(obtain(recall.getInode()), recall.getInterest(), true);
    }

    /** Keeps at most this interest, and no more than an open file needs. */
    void lower(HeldInode held, Interest most, boolean urgent) {
        if (held.has(INTEREST_CACHE) && !held.leaving) {
            giveUpCache(held);
        }
        long begunIn = lease;
        Futures.after(held.givingUp, () -> {
            if (lease == begunIn && !held.has(INTEREST_CACHE)) {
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

    /** Voids every interest, and completes when the caches above are empty. */
    CompletableFuture<?> restart(long newLease) {
        lease = newLease;
        seen = 0;
        released = 0;
        releases.clear();
        List<CompletableFuture<?>> emptying = new ArrayList<>();
        for (HeldInode held : all()) {
            if (held.has(INTEREST_CACHE)) {
                emptying.add(held.leaving ? held.givingUp : emptyCachesAbove.apply(held.number));
            }
            stopCaching(held, INTEREST_NONE);
            held.givingUp = Futures.done();
            if (held.pin == null) {
                table.remove(held.number);
            }
        }
        return Futures.all(emptying);
    }

    List<Release> takeReleases() {
        if (releases.isEmpty()) {
            return List.of();
        }
        List<Release> taken = releases;
        releases = new ArrayList<>();
        return taken;
    }

    /** Reads go on under CACHE while the caches above are emptied, because emptying them waits for those reads. */
    private void giveUpCache(HeldInode held) {
        CompletableFuture<Void> givenUp = new CompletableFuture<>();
        held.leaving = true;
        held.givingUp = givenUp;
        long begunIn = lease;
        Futures.after(emptyCachesAbove.apply(held.number), () -> {
            if (lease == begunIn && held.leaving) {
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
        if (held.pin == null && !table.remove(held.number, held) && table.containsKey(held.number)) {
            return; // It has been dropped and granted anew meanwhile.
        }
        released = seen;
        releases.add(Release.newBuilder()
                .setLease(lease)
                .setInode(held.number)
                .setSerial(seen)
                .setKeep(keep)
                .build());
        if (urgent) {
            onUrgentRelease.run();
        }
    }

    private static void stopCaching(HeldInode held, Interest most) {
        held.interest = least(held.interest, most);
        held.leaving = false;
        held.names = null;
        held.dropData();
    }

    private static void raise(HeldInode held, Interest level) {
        if (!held.has(level)) {
            held.interest = level;
        }
    }

    private static Interest least(Interest one, Interest other) {
        return one.getNumber() <= other.getNumber() ? one : other;
    }
}
