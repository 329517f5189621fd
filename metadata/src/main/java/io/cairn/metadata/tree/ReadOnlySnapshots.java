package io.cairn.metadata.tree;

import static io.cairn.protocol.wire.ErrorCode.EROFS;

import io.cairn.metadata.access.Caller;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tree;

/** A read-only snapshot loses a name only while its owner deletes all of it. */
final class ReadOnlySnapshots {
    private ReadOnlySnapshots() {}

    /**
     * Stands in for the directory's own permissions, which its owner could not change.
     *
     * @param deleted the top of the tree that is being deleted, or 0
     */
    static void requireDeletion(Tree tree, Caller caller, Inode directory, long deleted) throws Refusal {
        Inode top = directory;
        Inode above = tree.find(top.place().directory());
        while (above != null && above.attributes().getReadOnly() && top.number() != deleted) {
            top = above;
            above = tree.find(top.place().directory());
        }
        if (deleted == 0 || (above != null && above.attributes().getReadOnly())) {
            throw Refusal.of(EROFS, "a read-only snapshot can only be deleted whole, with 'cairn rm -r'");
        }
        caller.requireOwner(top);
    }
}
