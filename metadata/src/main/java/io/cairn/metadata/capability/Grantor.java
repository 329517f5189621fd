package io.cairn.metadata.capability;

import static io.cairn.protocol.wire.Interest.INTEREST_CACHE;
import static io.cairn.protocol.wire.Interest.INTEREST_OPEN;
import static io.cairn.protocol.wire.Interest.INTEREST_READ;

import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Residence;
import io.cairn.protocol.wire.Grants;
import io.cairn.protocol.wire.Interest;
import io.cairn.protocol.wire.MetadataReply;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** Gives one request's session what it wants but can do without, and numbers all that the reply grants. */
public final class Grantor {
    private final Capabilities all;
    private final Residence residence;
    private final long session;
    private @Nullable Holder numberedBy;
    private long serial;

    public Grantor(Capabilities all, Residence residence, long session) {
        this.all = all;
        this.residence = residence;
        this.session = session;
    }

    public boolean mayBufferFile(Inode file) {
        return isAlone(file, INTEREST_OPEN) && !all.contention.isFollowed(file.number());
    }

    public boolean mayBufferDirectory(Inode directory) {
        return hasLease()
                && !all.contention.isContended(directory.number(), session)
                && !all.contention.isPolicyWaiting()
                && isAlone(directory, INTEREST_READ);
    }

    /** Whether no other session has the inode open, cached or claimed. */
    public boolean isUnshared(Inode inode) {
        return isAlone(inode, Interest.INTEREST_NONE);
    }

    /** Whether it can be granted interests at all. */
    public boolean hasLease() {
        return all.leases.confirmed(session) != null;
    }

    /** Refuses to open a file if the interest in it could not be remembered. */
    public void requireRoom(Inode file) throws Refusal {
        all.interests.requireRoom(all.leases.holder(session), file.number());
    }

    /** The interest in a file that is opened. Its need has been met. */
    public void grantOpened(Inode file, Interest want, boolean insist, MetadataReply.Builder reply) {
        Holder holder = all.leases.confirmed(session);
        if (holder != null) {
            boolean settlesForLess = want == INTEREST_CACHE && !insist && !mayCache(holder, file);
            grant(holder, file.number(), settlesForLess ? INTEREST_READ : want, reply);
        }
    }

    /** For a create that opens its file, which must outlive its name even if it cannot be cached. */
    public void keepOpen(long file, MetadataReply.Builder reply) {
        Holder holder = all.leases.confirmed(session);
        if (holder != null && all.interests.hasRoom(holder, file)) {
            grant(holder, file, INTEREST_OPEN, reply);
        }
    }

    public void grantCache(Collection<Inode> inodes, MetadataReply.Builder reply) {
        Holder holder = all.leases.confirmed(session);
        for (Inode inode : inodes) {
            if (holder != null && mayCache(holder, inode)) {
                grant(holder, inode.number(), INTEREST_CACHE, reply);
            }
        }
    }

    /** The reply grants something, so recalls that are decided from now on must not overtake it. */
    public void holdBackRecalls() {
        if (numberedBy == null) {
            numberedBy = all.leases.holder(session);
            serial = numberedBy.recalls.granting();
        }
    }

    /** Called once the reply has been sent. */
    public void sent() {
        if (numberedBy != null) {
            numberedBy.recalls.sent(serial);
        }
    }

    /** Granting again what is being recalled would void the release that is on its way. */
    private void grant(Holder holder, long inode, Interest level, MetadataReply.Builder reply) {
        if (!holder.recalls.isAskedForInterest(inode)) {
            holdBackRecalls();
            all.interests.grant(holder, inode, level, serial);
            Grants.Builder grants =
                    reply.getGrantsBuilder().setLease(holder.lease).setSerial(serial);
            if (level == INTEREST_CACHE) {
                grants.addCache(inode);
            } else if (level == INTEREST_READ) {
                grants.addRead(inode);
            }
        }
    }

    private boolean mayCache(Holder holder, Inode inode) {
        return all.interests.of(holder, inode.number()) == INTEREST_CACHE
                || (isUndisturbed(inode)
                        && all.interests.hasSpareRoom(holder)
                        && !all.contention.isContended(inode.number(), session)
                        && !(inode.isFile() && inode.content().hasCutAt()));
    }

    private boolean isAlone(Inode inode, Interest othersMayHave) {
        return isUndisturbed(inode)
                && !all.leases.isRecalled(session, inode.number())
                && !all.leases.isInGrace(session)
                && all.leases
                        .othersAbove(session, inode.number(), othersMayHave)
                        .isEmpty();
    }

    private boolean isUndisturbed(Inode inode) {
        Turns.Turn turn = all.turns.on(inode.number());
        return residence.isWhole(inode)
                && !inode.isAbandoned()
                && inode.claims().stream().allMatch(held -> held.getSession() == session)
                && (turn == null || turn.actor() == session)
                && !all.waiters.anyOn(inode.number());
    }
}
