package io.cairn.metadata.capability;

import static io.cairn.protocol.wire.ErrorCode.EAGAIN;
import static io.cairn.protocol.wire.ErrorCode.EBUSY;
import static io.cairn.protocol.wire.ErrorCode.EINVAL;

import io.cairn.consensus.Key;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.HeldLock;
import io.cairn.metadata.stored.LockSet;
import io.cairn.protocol.wire.Lock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Advisory locks. They are stored by inode number, and last until they are unlocked or their session ends. */
public final class Locks {
    public static final int MAX_PER_INODE = 1024;

    private final Transaction transaction;
    private final Guard guard;
    private final long session;

    public Locks(Transaction transaction, Guard guard, long session) {
        this.transaction = transaction;
        this.guard = guard;
        this.session = session;
    }

    /** For a lock that is not {@code UNLOCKED}. */
    public void take(Inode inode, Lock lock, boolean wait) throws Refusal {
        if (test(inode.number(), lock).isPresent()) {
            if (wait) {
                guard.linger(inode.number());
            }
            throw Refusal.of(EAGAIN, "another owner holds a lock that is in the way");
        }
        // The lock's last holder may have been fenced, and its writes must be shut out before the next begins.
        guard.require(Need.LOCK, inode);
        set(inode.number(), lock);
    }

    /** Looks for no conflict. */
    public void set(long inode, Lock requested) throws Refusal {
        HeldLock lock = held(requested);
        List<HeldLock> before = read(inode);
        List<HeldLock> after = LockRanges.set(before, lock);
        if (after.size() > MAX_PER_INODE) {
            throw Refusal.of(EBUSY, "a file has at most " + MAX_PER_INODE + " locked ranges");
        }
        write(inode, before, after);
    }

    /** A lock that is in the way. If only absent sessions have any, it waits for those to be cleared. */
    public Optional<Lock> test(long inode, Lock requested) throws Refusal {
        HeldLock lock = held(requested);
        List<Long> absent = new ArrayList<>();
        for (HeldLock other : read(inode)) {
            if (LockRanges.conflict(other, lock)) {
                guard.blockage().blame(Obstacle.LOCK, other.getSession());
                if (other.getSession() == session) {
                    return Optional.of(other.getLock());
                }
                if (!guard.isAbsent(other.getSession())) {
                    return Optional.of(
                            other.getLock().toBuilder().clearPid().clearOwner().build());
                }
                absent.add(other.getSession());
            }
        }
        guard.requireCleared(absent, inode);
        return Optional.empty();
    }

    public void dropAll(long inode) {
        List<HeldLock> before = read(inode);
        write(inode, before, before.stream().filter(held -> !isOwn(held)).toList());
    }

    private HeldLock held(Lock lock) throws Refusal {
        if (lock.getMode() == Lock.Mode.UNRECOGNIZED) {
            throw Refusal.of(EINVAL, "unknown kind of lock");
        }
        if (lock.getStart() < 0 || lock.getLast() < lock.getStart()) {
            throw Refusal.of(EINVAL, "a lock's range ends before it starts, or lies past 2^63 - 1");
        }
        Lock.Builder whole = lock.getFlock() ? lock.toBuilder().setStart(0).setLast(Long.MAX_VALUE) : lock.toBuilder();
        return HeldLock.newBuilder().setSession(session).setLock(whole).build();
    }

    private List<HeldLock> read(long inode) {
        LockSet set = transaction.get(Tables.LOCKS, Key.of(inode));
        return set == null ? List.of() : set.getLocksList();
    }

    private void write(long inode, List<HeldLock> before, List<HeldLock> after) {
        if (after.equals(before)) {
            return;
        }
        if (after.isEmpty()) {
            transaction.delete(Tables.LOCKS, Key.of(inode));
        } else {
            transaction.put(
                    Tables.LOCKS,
                    Key.of(inode),
                    LockSet.newBuilder().addAllLocks(after).build());
        }
        Holdings.noteLocks(transaction, session, inode, after.stream().anyMatch(this::isOwn));
        guard.wakeOnSettling(inode);
    }

    private boolean isOwn(HeldLock held) {
        return held.getSession() == session;
    }
}
