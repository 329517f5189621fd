package io.cairn.metadata.capability;

import static io.cairn.protocol.wire.Claim.CLAIM_BUFFER;
import static io.cairn.protocol.wire.Claim.CLAIM_NONE;
import static io.cairn.protocol.wire.Interest.INTEREST_CACHE;
import static io.cairn.protocol.wire.Interest.INTEREST_READ;

import io.cairn.metadata.state.Inode;
import io.cairn.metadata.stored.HeldClaim;
import io.cairn.protocol.wire.Claim;
import io.cairn.protocol.wire.Interest;
import java.util.List;
import java.util.OptionalLong;

/** Asks other sessions for what is in the way of one try, and finds those that are to be fenced for keeping it. */
final class Recaller {
    private final Capabilities all;
    private final long actor;
    private final Blockage blockage;

    Recaller(Capabilities all, long actor, Blockage blockage) {
        this.all = all;
        this.actor = actor;
        this.blockage = blockage;
    }

    /** Returns whether anything is in the way. */
    boolean recall(Need need, Inode inode) {
        boolean claimed = recallClaims(need, inode);
        boolean cached = need.interest() != INTEREST_CACHE && recallInterests(need, inode);
        return claimed || cached;
    }

    void recallAllClaims(Inode inode) {
        if (inode.isAbandoned()) {
            blockage.blame(Obstacle.RECOVERY, 0);
        }
        inode.claims().forEach(held -> recallClaim(held.getSession(), inode.number(), CLAIM_NONE));
    }

    /** Whether the session has ended, or would be fenced if it were in the way. */
    boolean isAbsent(long session) {
        OptionalLong heard = all.attendance.lastHeard(session);
        return heard.isEmpty() || all.clock.hasRunOut(heard.getAsLong());
    }

    void fence(long session) {
        if (all.attendance.lastHeard(session).isPresent()) {
            blockage.toFence().add(session);
        }
        if (all.leases.isRunning(session)) {
            blockage.retryBy(all.leases.holder(session).leaseEnd);
        }
    }

    private boolean recallClaims(Need need, Inode inode) {
        boolean any = false;
        for (HeldClaim held : inode.claims()) {
            if (held.getSession() != actor && !need.allows(held.getClaim())) {
                recallClaim(held.getSession(), inode.number(), need.lowers(inode, held.getClaim()));
                any = true;
            }
        }
        return any;
    }

    private void recallClaim(long session, long inode, Claim keep) {
        blockage.blame(Obstacle.CLAIM, session);
        if (isAbsent(session)) {
            fence(session);
        } else {
            ask(all.leases.holder(session), inode, INTEREST_CACHE, keep);
        }
    }

    private boolean recallInterests(Need need, Inode inode) {
        List<Holder> others = all.leases.othersAbove(actor, inode.number(), need.interest());
        for (Holder holder : others) {
            blockage.blame(Obstacle.CACHE, holder.session);
            ask(holder, inode.number(), need.interest(), CLAIM_BUFFER);
            blockage.retryBy(holder.leaseEnd);
        }
        if (all.leases.isInGrace(actor) && !isRuledOut(need, Claims.of(inode, actor))) {
            blockage.retryBy(all.leases.graceEnd());
            return true;
        }
        return !others.isEmpty();
    }

    /** Whether a committed claim shows that no earlier leader can have left an interest in this need's way. */
    private static boolean isRuledOut(Need need, Claim own) {
        return own == CLAIM_BUFFER || (own != CLAIM_NONE && need.interest() == INTEREST_READ);
    }

    private void ask(Holder holder, long inode, Interest interest, Claim claim) {
        all.contention.recalled(inode);
        if (all.clock.hasRunOut(holder.recalls.ask(inode, interest, claim, all.clock.now()))) {
            fence(holder.session);
        }
    }
}
