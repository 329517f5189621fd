package io.cairn.metadata.write;

import static io.cairn.protocol.wire.Claim.CLAIM_BUFFER;
import static io.cairn.protocol.wire.Claim.CLAIM_NONE;
import static io.cairn.protocol.wire.ErrorCode.EBUSY;
import static io.cairn.protocol.wire.ErrorCode.EINVAL;

import io.cairn.consensus.Reader;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.capability.Claims;
import io.cairn.metadata.capability.Grantor;
import io.cairn.metadata.capability.Guard;
import io.cairn.metadata.capability.Need;
import io.cairn.metadata.content.Contents;
import io.cairn.metadata.snapshot.Cuts;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.stored.HeldClaim;
import io.cairn.protocol.Limits;
import io.cairn.protocol.wire.Acquire;
import io.cairn.protocol.wire.Claim;
import io.cairn.protocol.wire.CommitWrites;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.Surrender;

/** Gives one session its claims, and lowers them. */
public final class Claiming {
    private final Reader reader;
    private final Tree tree;
    private final long session;
    private final Guard guard;
    private final Grantor grantor;
    private final Cuts cuts;
    private final Claims claims;
    private final Writing writing;
    private final Recovering recovering;

    public Claiming(
            Transaction transaction,
            long session,
            Guard guard,
            Grantor grantor,
            Cuts cuts,
            Writing writing,
            Recovering recovering) {
        this.reader = transaction;
        this.tree = new Tree(transaction);
        this.session = session;
        this.guard = guard;
        this.grantor = grantor;
        this.cuts = cuts;
        this.claims = new Claims(transaction, guard);
        this.writing = writing;
        this.recovering = recovering;
    }

    public Inode acquire(Acquire request) throws Refusal {
        Need need = switch (request.getNeed()) {
            case CLAIM_APPEND -> Need.APPEND;
            case CLAIM_WRITE -> Need.WRITE;
            case CLAIM_BUFFER -> Need.EXCLUDE;
            case CLAIM_NONE, UNRECOGNIZED -> throw Refusal.of(EINVAL, "a claim is to append, to write or to buffer");
        };
        Inode file = writing.writable(request.getInode());
        Contents.checkSize(request.getPosition());
        cuts.requireUnpaused(reader, guard, file, session);
        guard.require(need, file);
        HeldClaim before = Claims.held(file, session);
        if (before.getClaim() == CLAIM_NONE && file.claims().size() >= Claims.MAX_PER_INODE) {
            throw Refusal.of(EBUSY, "at most " + Claims.MAX_PER_INODE + " clients can write to a file at once");
        }
        boolean buffers = request.getWantBuffer() && (before.getClaim() == CLAIM_BUFFER || grantor.mayBufferFile(file));
        file = writing.grantAt(file, request.getAtEnd() ? file.attributes().getSize() : request.getPosition());
        return claims.set(file, session, buffers ? CLAIM_BUFFER : request.getNeed(), before.getRecoverTail());
    }

    public Inode commit(CommitWrites request) throws Refusal {
        Inode file = writing.commit(request);
        if (request.hasKeep()) {
            file = lower(file, request.getKeep());
        } else if (request.getWantBuffer() && grantor.mayBufferFile(file)) {
            file = claims.set(file, session, CLAIM_BUFFER, false);
        }
        return Claims.of(file, session) == CLAIM_BUFFER ? buffer(file, request.getRecoverTail()) : file;
    }

    public void surrender(Surrender request) throws Refusal {
        Inode inode = tree.find(request.getInode());
        if (inode == null || Claims.of(inode, session) == CLAIM_NONE) {
            return;
        }
        if (request.getTainted() || inode.isDirectory()) {
            recovering.dropClaim(inode, session, request.getTainted());
        } else {
            lower(inode, request.getKeep());
        }
    }

    /** Nobody else can know of a file that is new. */
    public Inode bufferNew(Inode file, boolean recoverTail) throws Refusal {
        cuts.requireUnpaused(reader, guard, file, session);
        return buffer(writing.grantAt(file, 0), recoverTail);
    }

    /** Returns whether the session now buffers the directory. */
    public boolean tryBuffer(Inode directory) {
        if (Claims.of(directory, session) == CLAIM_BUFFER) {
            return true;
        }
        boolean granted = grantor.mayBufferDirectory(directory) && !cuts.isPaused(reader, directory);
        if (granted) {
            claims.set(directory, session, CLAIM_BUFFER, false);
        }
        return granted;
    }

    /** After a truncate, since the size no longer points where the session promised to write. */
    public Inode withdrawPromise(Inode file) {
        return claims.set(file, session, Claims.of(file, session), false);
    }

    public MetadataReply.Builder describe(Inode file) {
        return file.fullReply().setClaim(Claims.of(file, session));
    }

    private Inode buffer(Inode file, boolean recoverTail) throws Refusal {
        long size = file.attributes().getSize();
        boolean hasTail = recoverTail && size < Limits.FILE_BYTES;
        return claims.set(hasTail ? writing.grantAt(file, size) : file, session, CLAIM_BUFFER, hasTail);
    }

    private Inode lower(Inode file, Claim keep) throws Refusal {
        if (keep == Claim.UNRECOGNIZED) {
            throw Refusal.of(EINVAL, "unknown kind of claim");
        }
        Claim held = Claims.of(file, session);
        if (held == CLAIM_NONE || keep == held || keep == CLAIM_BUFFER) {
            return file;
        }
        return held == CLAIM_BUFFER && keep != CLAIM_NONE
                ? claims.set(file, session, keep, false)
                : recovering.dropClaim(file, session, false);
    }
}
