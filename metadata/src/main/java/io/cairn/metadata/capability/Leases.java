package io.cairn.metadata.capability;

import static io.cairn.protocol.wire.ErrorCode.EINVAL;
import static io.cairn.protocol.wire.Interest.INTEREST_NONE;
import static io.cairn.protocol.wire.Interest.INTEREST_OPEN;

import com.google.protobuf.Empty;
import io.cairn.consensus.Key;
import io.cairn.consensus.Reader;
import io.cairn.consensus.Row;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.protocol.wire.Interest;
import io.cairn.protocol.wire.Lease;
import io.cairn.protocol.wire.Release;
import io.cairn.protocol.wire.RenewLease;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.Set;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The leases that interests count under, and the wait for those that earlier leaders gave. */
public final class Leases {
    /** From a renewal's receipt. The client counts 2 s from its sending; the rest allows for clocks' rates. */
    static final long LENGTH = Duration.ofMillis(2200).toNanos();

    private static final int MAX_EXPIRED_AT_ONCE = 4096;

    private final Patience clock;
    private final Interests interests;
    private final Waiters waiters;
    private final LongConsumer onRecall;
    private final long graceEnd;
    private final Map<Long, Holder> holders = new HashMap<>();

    /** Those that are on record as having a lease, the longest without a poll first. */
    private final SequencedSet<Holder> marked = new LinkedHashSet<>();

    /** The sessions that had a lease from an earlier leader, and have confirmed none from this one. */
    private final Set<Long> inherited = new HashSet<>();

    private long lastId;

    Leases(long term, Patience clock, Interests interests, Waiters waiters, LongConsumer onRecall) {
        this.clock = clock;
        this.interests = interests;
        this.waiters = waiters;
        this.onRecall = onRecall;
        this.graceEnd = clock.now() + LENGTH;
        this.lastId = term << Integer.SIZE;
    }

    public void load(Reader reader) {
        for (Row<Empty> row : reader.scan(Tables.LEASES, Key.EMPTY, null, Integer.MAX_VALUE)) {
            Holder holder = holder(row.key().longAt(0));
            holder.leaseEnd = graceEnd;
            marked.add(holder);
            inherited.add(holder.session);
        }
    }

    /** Returns whether the request named a lease that was confirmed already. Commit before answering it. */
    public boolean renew(Transaction transaction, long session, RenewLease request) throws Refusal {
        Holder holder = holder(session);
        boolean named = holder.lease != 0 && request.getLease() == holder.lease;
        boolean wasConfirmed = holder.confirmed;
        if (named) {
            reopen(holder, request.getOpenList());
            holder.leaseEnd = clock.now() + LENGTH;
            forgetInherited(session);
        } else if (holder.lease == 0) {
            replace(holder);
        }
        if (transaction.get(Tables.LEASES, Key.of(session)) == null) {
            transaction.put(Tables.LEASES, Key.of(session), Empty.getDefaultInstance());
        }
        holder.confirmed = named;
        holder.polledAt = clock.now();
        marked.addLast(holder);
        return named && wasConfirmed;
    }

    /** The answer to a renewal, as of now. */
    public Lease report(long session, RenewLease request) {
        Holder holder = holders.get(session);
        if (holder == null || holder.lease == 0) {
            return Lease.getDefaultInstance();
        }
        Lease.Builder lease = Lease.newBuilder().setId(holder.lease);
        if (request.getLease() == holder.lease) {
            lease.setRenewed(true).addAllRecalls(holder.recalls.after(request.getHeard()));
        }
        return lease.build();
    }

    public void release(long session, List<Release> releases) throws Refusal {
        Holder holder = holders.get(session);
        for (Release release : releases) {
            if (release.getKeep() == Interest.UNRECOGNIZED) {
                throw Refusal.of(EINVAL, "unknown kind of interest");
            }
            if (holder != null && release.getLease() == holder.lease) {
                interests.release(holder, release);
            }
        }
    }

    /** Whether the session may still trust what it has cached. */
    public boolean isRunning(long session) {
        Holder holder = holders.get(session);
        return holder != null && clock.now() - holder.leaseEnd < 0;
    }

    /** For a session that has closed, or has ended and whose lease has run out. */
    public void forget(Transaction transaction, long session) {
        Holder holder = holders.remove(session);
        if (holder != null && marked.contains(holder)) {
            drop(transaction, holder);
        }
    }

    /** Drops the leases that nobody has asked about for long. Returns whether there were any. */
    boolean expire(Transaction transaction) {
        int expired = 0;
        while (expired < MAX_EXPIRED_AT_ONCE && !marked.isEmpty() && clock.hasRunOut(marked.getFirst().polledAt)) {
            drop(transaction, marked.getFirst());
            expired++;
        }
        return expired > 0;
    }

    Holder holder(long session) {
        return holders.computeIfAbsent(
                session, _ -> new Holder(session, new Recalls(() -> onRecall.accept(session)), clock.now()));
    }

    /** The session, if it can be granted interests. */
    @Nullable
    Holder confirmed(long session) {
        Holder holder = holders.get(session);
        return holder != null && holder.confirmed ? holder : null;
    }

    boolean isRecalled(long session, long inode) {
        Holder holder = holders.get(session);
        return holder != null && holder.recalls.isAsked(inode);
    }

    /** Others who have more than this interest. Those whose leases have run out lose it here, with all they cached. */
    List<Holder> othersAbove(long session, long inode, Interest level) {
        if (!interests.anyIn(inode)) {
            return List.of();
        }
        List<Holder> others = new ArrayList<>();
        for (Holder holder : interests.above(inode, level)) {
            if (holder.session == session) {
                continue;
            }
            if (isRunning(holder.session)) {
                others.add(holder);
            } else {
                replace(holder);
            }
        }
        return others;
    }

    /** Whether another session may still trust an earlier leader's grants, which this one does not know. */
    boolean isInGrace(long session) {
        return inherited.size() > (inherited.contains(session) ? 1 : 0) && clock.now() - graceEnd < 0;
    }

    long graceEnd() {
        return graceEnd;
    }

    /** False until each session of an earlier leader has told this one, or lost its lease. */
    public boolean knowsWhatIsOpen() {
        return inherited.isEmpty();
    }

    boolean mayBeOpen(long inode) {
        return !inherited.isEmpty() || interests.anyIn(inode);
    }

    private void reopen(Holder holder, List<Long> open) throws Refusal {
        if (holder.leaseIsNew) {
            interests.lowerAll(holder, INTEREST_NONE);
            holder.leaseIsNew = false;
        }
        for (Long inode : open) {
            interests.requireRoom(holder, inode);
            interests.grant(holder, inode, INTEREST_OPEN, 0);
        }
    }

    /** Any file may be open until the client says which are. */
    private void replace(Holder holder) {
        holder.lease = ++lastId;
        holder.leaseIsNew = true;
        holder.confirmed = false;
        interests.lowerAll(holder, INTEREST_OPEN);
    }

    private void drop(Transaction transaction, Holder holder) {
        transaction.delete(Tables.LEASES, Key.of(holder.session));
        marked.remove(holder);
        holder.lease = 0;
        holder.confirmed = false;
        interests.lowerAll(holder, INTEREST_NONE);
        forgetInherited(holder.session);
    }

    private void forgetInherited(long session) {
        // The last one's own requests need not wait for it.
        if (inherited.remove(session) && inherited.size() <= 1) {
            waiters.wakeAll();
        }
    }
}
