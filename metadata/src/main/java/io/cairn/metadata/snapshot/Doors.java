package io.cairn.metadata.snapshot;

import io.cairn.consensus.Reader;
import io.cairn.metadata.capability.Guard;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * Keeps existing inodes from entering a tree until this shard watches its cut. Shards begin to watch one after another,
 * and what a late one brought in could be claimed, or cleared, in one that has already vouched for the tree.
 */
public final class Doors {
    /** As long as a cut is waited for. */
    private static final long CLOSED = Duration.ofMillis(1500).toNanos();

    private record Closure(long number, long end) {}

    private final LongSupplier nanoClock;
    private final Map<Long, Closure> byTop = new HashMap<>();
    private long lastNumber;

    Doors(LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
    }

    /** Gives a number that stays the same for as long as the tree stays closed. */
    public long close(long top) {
        expire();
        Closure before = byTop.get(top);
        long number = before == null ? ++lastNumber : before.number();
        byTop.put(top, new Closure(number, nanoClock.getAsLong() + CLOSED));
        return number;
    }

    /** Gives the number under which the tree was closed, or 0 if it was not. */
    public long open(Guard guard, long top) {
        expire();
        guard.wakeOnSettling(top);
        Closure ended = byTop.remove(top);
        return ended == null ? 0 : ended.number();
    }

    /** Ends the try if the directory lies in a closed tree. Whoever buffers it may finish, since the cut waits for that. */
    public void enter(Reader reader, Guard guard, Inode directory) throws Refusal {
        if (byTop.isEmpty()) {
            return;
        }
        expire();
        for (Map.Entry<Long, Closure> door : new HashMap<>(byTop).entrySet()) {
            if (!new Lineage(reader).isWithin(directory, door.getKey())) {
                continue;
            }
            if (guard.hasClaimOn(directory)) {
                open(guard, door.getKey());
            } else {
                guard.waitOn(door.getKey(), door.getValue().end());
            }
        }
    }

    private void expire() {
        byTop.values().removeIf(closure -> nanoClock.getAsLong() - closure.end() >= 0);
    }
}
