package io.cairn.metadata.capability;

import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Inode;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/** All that one leader remembers about capabilities. */
public final class Capabilities {
    final Patience clock;
    final Attendance attendance;
    final Waiters waiters;
    final Interests interests;
    final Leases leases;
    final Contention contention;
    final Turns turns;

    /** {@code onRecall} is told of each session that may have recalls to hear. It only takes note. */
    public Capabilities(
            long term, LongSupplier nanoClock, Attendance attendance, Waiters waiters, LongConsumer onRecall) {
        this.clock = new Patience(nanoClock);
        this.attendance = attendance;
        this.waiters = waiters;
        this.interests = new Interests(waiters);
        this.leases = new Leases(term, clock, interests, waiters, onRecall);
        this.contention = new Contention(clock);
        this.turns = new Turns(clock);
    }

    public Leases leases() {
        return leases;
    }

    /** Whether a file must outlive its last name. */
    public boolean isInUse(Inode file) {
        return !file.claims().isEmpty() || mayBeOpen(file.number());
    }

    public boolean mayBeOpen(long file) {
        return leases.mayBeOpen(file);
    }

    /** Called each second. Returns whether it wrote anything. */
    public boolean tick(Transaction transaction) {
        clock.tick();
        turns.expire();
        return leases.expire(transaction);
    }
}
