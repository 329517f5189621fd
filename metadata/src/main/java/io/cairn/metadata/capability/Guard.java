package io.cairn.metadata.capability;

import static io.cairn.protocol.wire.Claim.CLAIM_NONE;

import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Residence;
import io.cairn.protocol.wire.Attributes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Holds one try at a request against what other sessions have. It recalls whatever is in the way, and the request is
 * then {@linkplain #isBlocked blocked}: its transaction is dropped, whatever it has come to. Otherwise the guard is
 * {@linkplain #settle settled} as the transaction commits.
 */
public final class Guard implements Observer {
    /** How long a request may wait for a new version, or for a lock. */
    private static final long LINGER = Duration.ofMillis(500).toNanos();

    private final Capabilities all;
    private final Residence residence;
    private final long actor;
    private final long arrivedAt;
    private final List<Inode> shown = new ArrayList<>();
    private final List<Long> changed = new ArrayList<>();
    private final List<Runnable> effects = new ArrayList<>();

    private final List<Long> turnsUsed = new ArrayList<>();
    private final Blockage blockage = new Blockage();
    private final Recaller recaller;

    /** {@code actor} is the session whose own capabilities are in nobody's way, or 0. */
    public Guard(Capabilities all, Residence residence, long actor, long arrivedAt) {
        this.all = all;
        this.residence = residence;
        this.actor = actor;
        this.arrivedAt = arrivedAt;
        this.recaller = new Recaller(all, actor, blockage);
    }

    @Override
    public void missedNameIn(Inode directory) {
        check(Need.OBSERVE, directory);
    }

    @Override
    public void passed(Inode directory) {
        if (Claims.isOwned(directory)) {
            check(Need.OBSERVE, directory);
        }
    }

    @Override
    public Inode show(Inode inode) {
        residence.requireExact(inode);
        check(Need.OBSERVE, inode);
        shown.add(inode);
        return inode;
    }

    @Override
    public Attributes glance(Inode directory) {
        return residence.isWhole(directory)
                ? show(directory).attributes()
                : directory.attributes().toBuilder().clearVersion().build();
    }

    /** For an inode that another shard will show. */
    public void observe(Inode inode) {
        check(Need.OBSERVE, inode);
    }

    /** Whether the actor has. */
    public boolean hasClaimOn(Inode inode) {
        return Claims.of(inode, actor) != CLAIM_NONE;
    }

    public Residence residence() {
        return residence;
    }

    /** Like {@link #show}, this lets the request go on, so that one pass finds all its conflicts. */
    public void change(Inode inode) {
        check(Need.CHANGE, inode);
        changed.add(inode.number());
    }

    /** Ends the try if the request must wait. */
    public void require(Need need, Inode inode) throws Refusal {
        if (need != Need.OBSERVE && need != Need.CHANGE) {
            residence.requireHere(inode);
        }
        check(need, inode);
        blockage.requireNone();
    }

    /** For a new policy, since each holder plans files by the old one. That includes the actor. */
    public void requireUnclaimed(List<Inode> directories) throws Refusal {
        if (!directories.isEmpty()) {
            all.contention.policyWaits();
        }
        requireDrained(directories);
    }

    /** Recalls every claim on these inodes, the actor's too, and ends the try unless the list is empty. */
    public void requireDrained(List<Inode> inodes) throws Refusal {
        for (Inode inode : inodes) {
            drain(inode);
            blockage.block(inode.number());
        }
        blockage.requireNone();
    }

    /** Ends the try. The next comes when the inode is woken, or at this time. */
    public void waitOn(long inode, long until) throws Refusal {
        blockage.block(inode);
        blockage.retryBy(until);
        blockage.requireNone();
    }

    public void wakeOnSettling(long inode) {
        effects.add(() -> all.waiters.wake(inode));
    }

    /** Recalls every claim, the actor's too, and does not wait for them. */
    public void drain(Inode inode) {
        recaller.recallAllClaims(inode);
    }

    /** Recalls a file's writers, and then keeps the turn, so that none comes back for a moment. */
    public void hold(Inode file) throws Refusal {
        require(Need.INSIST, file);
        effects.add(() -> all.turns.take(file.number(), actor, Need.INSIST));
    }

    /** Ends the actor's {@link #hold}, so that this try can take the turn for another need. */
    public void letGo(long inode) {
        Turns.Turn turn = all.turns.on(inode);
        if (turn != null && turn.isOf(actor, Need.INSIST)) {
            all.turns.end(inode);
        }
    }

    /** Waits a while for the file to leave this version. */
    public void follow(Inode file, long version) throws Refusal {
        all.contention.followed(file.number());
        if (file.attributes().getVersion() == version) {
            linger(file.number());
        }
    }

    public void destroyed(long inode) {
        effects.add(() -> all.interests.forget(inode));
    }

    public boolean isBlocked() {
        return blockage.exists();
    }

    public Blockage blockage() {
        return blockage;
    }

    public List<Inode> shown() {
        return shown;
    }

    /**
     * Brings the leader's memory in line with the transaction.
     *
     * @param accepted false for a refusal, which has changed nothing
     */
    public void settle(long session, boolean accepted) {
        endTurns();
        if (accepted) {
            for (long inode : changed) {
                all.contention.changed(inode, session);
                all.waiters.wake(inode);
            }
            effects.forEach(Runnable::run);
        }
    }

    void claimChanged(long session, long inode) {
        effects.add(() -> {
            if (all.leases.isRecalled(session, inode)) {
                all.leases.holder(session).recalls.claimChanged(inode);
            }
            all.waiters.wake(inode);
        });
    }

    /** Ends the try, unless the request has waited its while. */
    void linger(long inode) throws Refusal {
        if (!isBlocked() && all.clock.now() - arrivedAt < LINGER) {
            endTurns(); // Whoever would yield to them may be the very one that this waits for.
            blockage.block(inode);
            blockage.retryBy(arrivedAt + LINGER);
        }
        blockage.requireNone();
    }

    boolean isAbsent(long session) {
        return recaller.isAbsent(session);
    }

    /** Waits until what these absent sessions hold on the inode has been cleared away. */
    void requireCleared(List<Long> sessions, long inode) throws Refusal {
        for (long session : sessions) {
            recaller.fence(session);
            blockage.block(inode);
        }
        blockage.requireNone();
    }

    /** Another shard's inode has been checked there, by its peek or its lock. */
    private void check(Need need, Inode inode) {
        if (!residence.isHere(inode)) {
            return;
        }
        long number = inode.number();
        Turns.Turn turn = all.turns.on(number);
        if (turn != null && turn.isOf(actor, need)) {
            turnsUsed.add(number);
        }
        if (turn != null && mustYield(need, turn, number)) {
            blockage.blame(Obstacle.TURN, turn.actor());
            blockage.block(number);
            blockage.retryBy(turn.end());
        } else if (inode.isAbandoned() && need.awaits(inode.stored().getAbandoned())) {
            drain(inode);
            blockage.block(number);
        } else if (recaller.recall(need, inode)) {
            all.turns.take(number, actor, need);
            blockage.block(number);
        }
    }

    /** A session that is being recalled may have to finish what it is doing first, so it goes ahead. */
    private boolean mustYield(Need need, Turns.Turn turn, long inode) {
        return turn.actor() != actor && need.yieldsTo(turn.need()) && !all.leases.isRecalled(actor, inode);
    }

    private void endTurns() {
        for (long inode : turnsUsed) {
            all.turns.end(inode);
            all.waiters.wake(inode);
        }
    }
}
