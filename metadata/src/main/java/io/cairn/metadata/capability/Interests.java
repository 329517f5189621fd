package io.cairn.metadata.capability;

import static io.cairn.protocol.wire.ErrorCode.EBUSY;
import static io.cairn.protocol.wire.Interest.INTEREST_NONE;
import static java.util.Objects.requireNonNull;

import io.cairn.metadata.state.Refusal;
import io.cairn.protocol.wire.Interest;
import io.cairn.protocol.wire.Release;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Which sessions cache, read or have open each inode. */
final class Interests {
    /** Past these, nothing optional is granted. A quarter more is left for the files that clients open. */
    static final int MAX_PER_SESSION = 1 << 17;

    static final int MAX_IN_ALL = 1 << 20;

    /** One session's interest in one inode, and a link in the list of that inode's. */
    static final class Held {
        final Holder holder;
        Interest level = INTEREST_NONE;
        private long serial;
        private @Nullable Held previous;
        private @Nullable Held next;

        private Held(Holder holder) {
            this.holder = holder;
        }
    }

    private final Map<Long, Held> firstByInode = new HashMap<>();
    private final Waiters waiters;
    private int count;

    Interests(Waiters waiters) {
        this.waiters = waiters;
    }

    boolean anyIn(long inode) {
        return firstByInode.containsKey(inode);
    }

    /** Those who have more than this. */
    List<Holder> above(long inode, Interest level) {
        List<Holder> holders = new ArrayList<>();
        for (Held held = firstByInode.get(inode); held != null; held = held.next) {
            if (held.level.compareTo(level) > 0) {
                holders.add(held.holder);
            }
        }
        return holders;
    }

    Interest of(Holder holder, long inode) {
        Held held = holder.interests.get(inode);
        return held == null ? INTEREST_NONE : held.level;
    }

    boolean hasSpareRoom(Holder holder) {
        return holder.interests.size() < MAX_PER_SESSION && count < MAX_IN_ALL;
    }

    boolean hasRoom(Holder holder, long inode) {
        return (holder.interests.size() < MAX_PER_SESSION / 4 * 5 && count < MAX_IN_ALL / 4 * 5)
                || holder.interests.containsKey(inode);
    }

    void requireRoom(Holder holder, long inode) throws Refusal {
        if (!hasRoom(holder, inode)) {
            throw Refusal.of(EBUSY, "too many files are open; close some");
        }
    }

    /** Raises the interest to at least this. */
    void grant(Holder holder, Long inode, Interest level, long serial) {
        Held held = holder.interests.get(inode);
        if (held == null) {
            held = new Held(holder);
            holder.interests.put(inode, held);
            held.next = firstByInode.put(inode, held);
            if (held.next != null) {
                held.next.previous = held;
            }
            count++;
        }
        held.level = level.compareTo(held.level) > 0 ? level : held.level;
        held.serial = Math.max(held.serial, serial);
    }

    void release(Holder holder, Release release) {
        Held held = holder.interests.get(release.getInode());
        if (held != null && held.serial <= release.getSerial()) {
            lower(holder, release.getInode(), release.getKeep());
        }
    }

    void lowerAll(Holder holder, Interest level) {
        List.copyOf(holder.interests.keySet()).forEach(inode -> lower(holder, inode, level));
    }

    void forget(long inode) {
        above(inode, INTEREST_NONE).forEach(holder -> lower(holder, inode, INTEREST_NONE));
    }

    private void lower(Holder holder, long inode, Interest level) {
        Held held = requireNonNull(holder.interests.get(inode));
        if (level.compareTo(held.level) < 0) {
            held.level = level;
            if (level == INTEREST_NONE) {
                remove(inode, held);
            }
            holder.recalls.interestLowered(inode, level);
            waiters.wake(inode);
        }
    }

    private void remove(long inode, Held held) {
        held.holder.interests.remove(inode);
        count--;
        if (held.next != null) {
            held.next.previous = held.previous;
        }
        if (held.previous != null) {
            held.previous.next = held.next;
        } else if (held.next != null) {
            firstByInode.put(inode, held.next);
        } else {
            firstByInode.remove(inode);
        }
    }
}
