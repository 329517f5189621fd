package io.cairn.metadata.span;

/** What snapshots that are still being copied ask of a participant. */
public interface Custody {
    /** Ends the try unless the inode may be seen. */
    void requireVisible(long inode);

    /** Whether a shard can be trusted to change only what the snapshots have taken. */
    boolean admits(int shard);
}
