package io.cairn.metadata.capability;

import io.cairn.metadata.stored.HeldLock;
import io.cairn.protocol.wire.Lock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** How the locks on one inode meet, split and merge, as in fcntl(2). */
final class LockRanges {
    private LockRanges() {}

    static boolean conflict(HeldLock first, HeldLock second) {
        Lock a = first.getLock();
        Lock b = second.getLock();
        return areOfOneKind(a, b)
                && !haveOneOwner(first, second)
                && overlap(a, b)
                && (a.getMode() == Lock.Mode.EXCLUSIVE || b.getMode() == Lock.Mode.EXCLUSIVE);
    }

    /** The locks, by their starts, once the owner's on this range are replaced. */
    static List<HeldLock> set(List<HeldLock> locks, HeldLock change) {
        Lock wanted = change.getLock();
        long start = wanted.getStart();
        long last = wanted.getLast();
        List<HeldLock> result = new ArrayList<>();
        for (HeldLock held : locks) {
            Lock lock = held.getLock();
            if (!haveOneOwner(held, change) || !touch(lock, wanted)) {
                result.add(held);
            } else if (lock.getMode() == wanted.getMode()) {
                start = Math.min(start, lock.getStart());
                last = Math.max(last, lock.getLast());
            } else {
                if (lock.getStart() < wanted.getStart()) {
                    result.add(over(held, lock.getStart(), wanted.getStart() - 1));
                }
                if (lock.getLast() > wanted.getLast()) {
                    result.add(over(held, wanted.getLast() + 1, lock.getLast()));
                }
            }
        }
        if (wanted.getMode() != Lock.Mode.UNLOCKED) {
            result.add(over(change, start, last));
        }
        result.sort(Comparator.comparingLong(held -> held.getLock().getStart()));
        return result;
    }

    private static boolean haveOneOwner(HeldLock first, HeldLock second) {
        return first.getSession() == second.getSession()
                && first.getLock().getOwner() == second.getLock().getOwner()
                && areOfOneKind(first.getLock(), second.getLock());
    }

    private static boolean areOfOneKind(Lock a, Lock b) {
        return a.getFlock() == b.getFlock() && a.getStream() == b.getStream();
    }

    private static boolean overlap(Lock a, Lock b) {
        return a.getStart() <= b.getLast() && b.getStart() <= a.getLast();
    }

    private static boolean touch(Lock a, Lock b) {
        return a.getStart() - 1 <= b.getLast() && b.getStart() - 1 <= a.getLast();
    }

    private static HeldLock over(HeldLock held, long start, long last) {
        return held.toBuilder()
                .setLock(held.getLock().toBuilder().setStart(start).setLast(last))
                .build();
    }
}
