package io.cairn.metadata.capability;

import static io.cairn.protocol.wire.Claim.CLAIM_BUFFER;
import static io.cairn.protocol.wire.Claim.CLAIM_NONE;

import com.google.protobuf.Empty;
import io.cairn.consensus.Key;
import io.cairn.consensus.Row;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.metadata.stored.HeldClaim;
import io.cairn.protocol.wire.Claim;
import java.util.ArrayList;
import java.util.List;

/**
 * Stores claims. They live in their inode's record, so whoever reads an inode sees them for nothing, and waits for the
 * commit of any change to them. It checks no conflict.
 */
public final class Claims {
    public static final int MAX_PER_INODE = 1024;

    private static final int MAX_DIRECTORIES_AT_ONCE = 4096;

    private final Transaction transaction;
    private final Guard guard;

    public Claims(Transaction transaction, Guard guard) {
        this.transaction = transaction;
        this.guard = guard;
    }

    public static Claim of(Inode inode, long session) {
        return held(inode, session).getClaim();
    }

    /** With {@code CLAIM_NONE} if the session has none. */
    public static HeldClaim held(Inode inode, long session) {
        for (HeldClaim held : inode.claims()) {
            if (held.getSession() == session) {
                return held;
            }
        }
        return HeldClaim.getDefaultInstance();
    }

    /** Replaces the session's claim. That is no change to the inode, whose version stays. */
    public Inode set(Inode inode, long session, Claim claim, boolean recoverTail) {
        HeldClaim before = held(inode, session);
        boolean tail = recoverTail && claim == CLAIM_BUFFER;
        if (before.getClaim() == claim && before.getRecoverTail() == tail) {
            return inode;
        }
        EntryRecord.Builder record = inode.stored().toBuilder().clearClaims();
        inode.claims().stream().filter(held -> held.getSession() != session).forEach(record::addClaims);
        if (claim != CLAIM_NONE) {
            record.addClaims(
                    HeldClaim.newBuilder().setSession(session).setClaim(claim).setRecoverTail(tail));
        }
        if (before.getClaim() == CLAIM_NONE || claim == CLAIM_NONE) {
            index(inode, session, claim != CLAIM_NONE);
        }
        if (before.getClaim() != claim) {
            guard.claimChanged(session, inode.number());
        }
        Inode after = inode.with(record);
        transaction.put(Tables.ENTRIES, after.place().key(), after.stored());
        return after;
    }

    public static boolean isOwned(Inode directory) {
        return directory.stored().getClaimsCount() > 0
                && directory.stored().getClaims(0).getOwns();
    }

    /** Gives the session a directory that nobody else has a claim on, or strengthens its claim. */
    public void own(Inode directory, long session) {
        Inode buffered = set(directory, session, CLAIM_BUFFER, false);
        EntryRecord.Builder record = buffered.stored().toBuilder();
        record.getClaimsBuilder(0).setOwns(true);
        transaction.put(Tables.ENTRIES, buffered.place().key(), record.build());
    }

    /** For an inode that is gone. */
    public void forget(Inode inode) {
        for (HeldClaim held : inode.claims()) {
            index(inode, held.getSession(), false);
            guard.claimChanged(held.getSession(), inode.number());
        }
    }

    /** Some of the directories that are claimed, if any is. */
    public List<Inode> directories() throws Refusal {
        Tree tree = new Tree(transaction);
        List<Inode> directories = new ArrayList<>();
        for (Row<Empty> row : transaction.scan(Tables.CLAIMED_DIRECTORIES, Key.EMPTY, null, MAX_DIRECTORIES_AT_ONCE)) {
            directories.add(tree.referenced(row.key().longAt(0)));
        }
        return directories;
    }

    /** For a claim whose inode's record is missing, so that damage does not keep a session from being cleared. */
    public void unindex(long session, long inode) {
        Holdings.noteClaim(transaction, session, inode, false);
        transaction.delete(Tables.CLAIMED_DIRECTORIES, Key.of(inode));
    }

    private void index(Inode inode, long session, boolean held) {
        Holdings.noteClaim(transaction, session, inode.number(), held);
        if (inode.isDirectory()) {
            Holdings.note(transaction, Tables.CLAIMED_DIRECTORIES, Key.of(inode.number()), held);
        }
    }
}
