package io.cairn.metadata.move;

import io.cairn.consensus.Key;
import io.cairn.metadata.capability.Guard;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Tells which inodes one batch may take, over all its tries. It recalls what clients merely cache, and gives them a
 * moment to answer. Then the batch closes: if it took what was made or released while it got its locks, it would need
 * more locks, and in a busy directory never end.
 */
final class Idleness {
    private static final long PATIENCE = Duration.ofMillis(250).toNanos();

    private final LongSupplier nanoClock;
    private final LongPredicate mayRecall;
    private final long begunAt;
    private final Set<Long> recalled = new HashSet<>();
    private @Nullable Set<Long> admitted;
    private long awaited;

    /** @param mayRecall asked before the first recall of each inode */
    Idleness(LongSupplier nanoClock, LongPredicate mayRecall) {
        this.nanoClock = nanoClock;
        this.mayRecall = mayRecall;
        this.begunAt = nanoClock.getAsLong();
    }

    /** Whether it has what only this shard's sessions or chores can end. */
    static boolean isTied(Site site, Inode inode) {
        boolean isWritten =
                inode.isFile() && (!inode.claims().isEmpty() || inode.content().hasCutAt());
        return isWritten || inode.isAbandoned() || site.local().get(Tables.LOCKS, Key.of(inode.number())) != null;
    }

    boolean mayTake(Site site, Inode inode) {
        long number = inode.number();
        boolean isWanted = (admitted == null || admitted.contains(number)) && !isTied(site, inode);
        boolean isHeld = site.capabilities().isInUse(inode);
        // Asking again after a recall ends its turn, which would keep the file's writers waiting.
        if (recalled.contains(number) || (isWanted && isHeld && mayRecall.test(number))) {
            boolean isReleased = recall(site, inode);
            isHeld = !isReleased || (inode.isFile() && site.capabilities().isInUse(inode));
        }
        return isWanted && !isHeld;
    }

    /** Ends the try if a recall may yet be answered. Otherwise no later try takes more than these. */
    void close(Site site, Set<Long> taken) throws Refusal {
        long inode = awaited;
        awaited = 0;
        if (admitted == null) {
            if (inode != 0 && nanoClock.getAsLong() - begunAt < PATIENCE) {
                site.guard().waitOn(inode, begunAt + PATIENCE);
            }
            admitted = Set.copyOf(taken);
        }
    }

    private boolean recall(Site site, Inode inode) {
        Guard guard = new Guard(site.capabilities(), site.span(), 0, begunAt);
        guard.change(inode);
        if (guard.isBlocked()) {
            recalled.add(inode.number());
            awaited = inode.number();
        } else {
            guard.settle(0, false);
        }
        return !guard.isBlocked();
    }
}
