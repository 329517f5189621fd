package io.cairn.metadata.capability;

import io.cairn.metadata.state.Inode;
import io.cairn.protocol.wire.Attributes;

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

    /** A path leads through the directory, and so rests on its mode and on a name in it. */
    default void passed(Inode directory) {}

    /** The reply has this inode's attributes. Returns the inode. */
    Inode show(Inode inode);

    /** For a directory that a reply mentions in passing. Without a version, its counts and times may be partial. */
    default Attributes glance(Inode directory) {
        return show(directory).attributes();
    }
}
