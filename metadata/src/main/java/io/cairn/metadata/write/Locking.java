package io.cairn.metadata.write;

import io.cairn.metadata.access.Reach;
import io.cairn.metadata.capability.Locks;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.protocol.wire.Lock;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.SetLock;
import io.cairn.protocol.wire.TestLock;

/** Says who may take and test advisory locks. */
public final class Locking {
    private final Reach reach;
    private final Locks locks;

    public Locking(Reach reach, Locks locks) {
        this.reach = reach;
        this.locks = locks;
    }

    /** Unlocking needs no permission, and works on an inode that is gone. */
    public void set(SetLock request) throws Refusal {
        if (request.getLock().getMode() == Lock.Mode.UNLOCKED) {
            locks.set(request.getInode(), request.getLock());
        } else {
            Inode inode = accessible(request.getInode());
            reach.requireAccess(inode, false, request.getLock().getStream());
            locks.take(inode, request.getLock(), request.getWait());
        }
    }

    /** For a lock that rides on another change. Nobody else can have one on a file that is new. */
    public void setAlong(long inode, Lock lock, boolean isNew) throws Refusal {
        if (isNew || lock.getMode() == Lock.Mode.UNLOCKED) {
            locks.set(inode, lock);
        }
    }

    public MetadataReply.Builder test(TestLock request) throws Refusal {
        MetadataReply.Builder reply = MetadataReply.newBuilder();
        locks.test(accessible(request.getInode()).number(), request.getLock()).ifPresent(reply::setLock);
        return reply;
    }

    /** The caller has opened it, or could, one way or the other. */
    private Inode accessible(long number) throws Refusal {
        Inode inode = reach.get(number);
        reach.requireAccess(inode, !reach.mayWrite(inode), false);
        return inode;
    }
}
