package io.cairn.metadata.capability;

import static io.cairn.protocol.wire.Claim.CLAIM_APPEND;
import static io.cairn.protocol.wire.Claim.CLAIM_BUFFER;
import static io.cairn.protocol.wire.Claim.CLAIM_NONE;
import static io.cairn.protocol.wire.Claim.CLAIM_WRITE;
import static io.cairn.protocol.wire.Interest.INTEREST_CACHE;
import static io.cairn.protocol.wire.Interest.INTEREST_OPEN;
import static io.cairn.protocol.wire.Interest.INTEREST_READ;

import io.cairn.metadata.state.Inode;
import io.cairn.metadata.stored.Abandonment;
import io.cairn.protocol.wire.Claim;
import io.cairn.protocol.wire.Interest;
import java.util.Set;

/** The table of conflicts: what other sessions may keep on an inode, if a request is to go ahead. */
public enum Need {
    /** To show or rely on the size, the times, or all of a directory's names. */
    OBSERVE(INTEREST_CACHE, CLAIM_APPEND, CLAIM_WRITE),
    /** To be granted {@code INTEREST_READ}. */
    READ(INTEREST_CACHE, CLAIM_APPEND, CLAIM_WRITE),
    /** To be granted {@code INTEREST_CACHE} without fail. */
    INSIST(INTEREST_CACHE),
    /** To change the inode, or a directory's names. */
    CHANGE(INTEREST_READ, CLAIM_APPEND, CLAIM_WRITE),
    APPEND(INTEREST_READ, CLAIM_APPEND),
    WRITE(INTEREST_READ, CLAIM_WRITE),
    /** To write another generation of an object than readers know of. */
    UNSHARE(INTEREST_OPEN, CLAIM_APPEND, CLAIM_WRITE),
    /** To buffer or to truncate. */
    EXCLUDE(INTEREST_OPEN),
    /** To turn lost objects into holes. */
    ACCEPT_LOSS(INTEREST_OPEN),
    /** To take an advisory lock. */
    LOCK(INTEREST_CACHE, CLAIM_APPEND, CLAIM_WRITE, CLAIM_BUFFER);

    private final Interest interest;

    @SuppressWarnings("ImmutableEnumChecker") // Set.of is.
    private final Set<Claim> claims;

    Need(Interest interest, Claim... claims) {
        this.interest = interest;
        this.claims = Set.of(claims);
    }

    /** The most that others may keep. */
    Interest interest() {
        return interest;
    }

    boolean allows(Claim claim) {
        return claims.contains(claim);
    }

    /** What a claim that is in the way must come down to. */
    Claim lowers(Inode inode, Claim claim) {
        return claim == CLAIM_BUFFER && inode.isFile() && allows(CLAIM_WRITE) ? CLAIM_WRITE : CLAIM_NONE;
    }

    /** Whether an abandoned file must be recovered first. */
    boolean awaits(Abandonment abandonment) {
        return switch (this) {
            case OBSERVE, READ -> abandonment.getRecoverTail();
            case INSIST, APPEND, WRITE, EXCLUDE, LOCK -> true;
            // A lost object would hold up the recovery for ever.
            case CHANGE, ACCEPT_LOSS -> false;
            // The recovery waits for the claim that this is made under.
            case UNSHARE -> false;
        };
    }

    /** Whether this would gain something that an earlier request, which is still recalling, must then recall too. */
    boolean yieldsTo(Need earlier) {
        return switch (this) {
            case INSIST, APPEND, WRITE, EXCLUDE -> true;
            case READ -> earlier.interest == INTEREST_OPEN;
            case OBSERVE, CHANGE, UNSHARE, ACCEPT_LOSS, LOCK -> false;
        };
    }
}
