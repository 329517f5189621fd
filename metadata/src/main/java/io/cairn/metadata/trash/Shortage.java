package io.cairn.metadata.trash;

import io.cairn.protocol.watch.Events;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/** Decides how much trash to purge for writers that have found a disk full, and whether they should try again. */
public final class Shortage {
    private static final long FIRST_BYTES = 16 << 20;
    private static final long MOST_BYTES = 1 << 30;

    /** What one round has freed is given this long to reach the disks and the writers. */
    private static final long PAUSE = Duration.ofSeconds(1).toNanos();

    /** The same for earlier purges that do not finish, and for the last round of all. */
    private static final long PATIENCE = Duration.ofSeconds(5).toNanos();

    private final LongSupplier nanoClock;
    private int writer;
    private long target;
    private boolean purging;
    private long purgedBytes;
    private long purgedItems;
    private long endedAt;

    public Shortage(LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
        this.endedAt = nanoClock.getAsLong() - PATIENCE;
    }

    /**
     * Returns whether space may yet come.
     *
     * @param isDraining whether content that was purged earlier is still on the disks
     */
    public boolean report(int uid, boolean isDraining, BooleanSupplier anyTrash) {
        long rested = nanoClock.getAsLong() - endedAt;
        if (!purging && rested >= (isDraining ? PATIENCE : PAUSE) && anyTrash.getAsBoolean()) {
            writer = uid;
            target = rested < PATIENCE ? Math.min(2 * target, MOST_BYTES) : FIRST_BYTES;
            purging = true;
            purgedBytes = 0;
            purgedItems = 0;
        }
        return purging || isDraining || rested < PATIENCE;
    }

    public boolean isPurging() {
        return purging;
    }

    /** The user whose trash goes first. */
    public int writer() {
        return writer;
    }

    public long bytesWanted() {
        return target - purgedBytes;
    }

    /** A step without items ends the round. */
    public void purged(int items, long bytes) {
        purgedItems += items;
        purgedBytes += bytes;
        if (items == 0 || purgedBytes >= target) {
            purging = false;
            endedAt = nanoClock.getAsLong();
            Events.SPACE.warn(
                    "A disk is full, so %d items of %d bytes were purged from the trash early, for a write by user %s"
                            .formatted(purgedItems, purgedBytes, Integer.toUnsignedString(writer)));
        }
    }
}
