package io.cairn.metadata;

import io.cairn.metadata.capability.Locks;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tree;
import io.cairn.protocol.wire.Lock;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.SetLock;
import io.cairn.protocol.wire.TestLock;

/** Says who may take and test advisory locks. */
final class Locking {
    private final Tree tree;
    private final Caller caller;
    private final Locks locks;

    Locking(Tree tree, Caller caller, Locks locks) {
        this.tree = tree;
        this.caller = caller;
        this.locks = locks;
    }

    /** Unlocking needs no permission, and works on an inode that is gone. */
    void set(SetLock request) throws Refusal {
        if (request.getLock().getMode() == Lock.Mode.UNLOCKED) {
            locks.set(request.getInode(), request.getLock());
        } else {
            locks.take(accessible(request.getInode()), request.getLock(), request.getWait());
        }
    }

    MetadataReply.Builder test(TestLock request) throws Refusal {
        MetadataReply.Builder reply = MetadataReply.newBuilder();
        locks.test(accessible(request.getInode()).number(), request.getLock()).ifPresent(reply::setLock);
        return reply;
    }

    private Inode accessible(long number) throws Refusal {
        Inode inode = tree.get(number);
        caller.requireAnyAccess(inode);
        return inode;
    }
}
