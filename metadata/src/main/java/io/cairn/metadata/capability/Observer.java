package io.cairn.metadata.capability;

import io.cairn.metadata.state.Inode;

/** Is told which inodes' sizes, times and names an answer rests on, since a client that buffers may know better. */
public interface Observer {
    /** For reads that are allowed to be old. */
    Observer NONE = new Observer() {
        @Override
        public void missedNameIn(Inode directory) {}

        @Override
        public Inode show(Inode inode) {
            return inode;
        }
    };

    void missedNameIn(Inode directory);

    /** The reply has this inode's attributes. Returns the inode. */
    Inode show(Inode inode);
}
