package io.cairn.metadata.state;

/** Says, for one try, which of the inodes that it has read are this shard's. */
public interface Residence {

    boolean isHere(Inode inode);

    /** Whether all that can change the inode is decided here, so that it may be cached or buffered. */
    default boolean isWhole(Inode inode) {
        return isHere(inode) && !inode.stored().hasPartition();
    }

    /** Refers the request to the inode's shard, if that is another. */
    void requireHere(Inode inode) throws Refusal;

    /** Ends the try unless a directory was read with its counts, times and version. */
    void requireExact(Inode inode);

    /** For an inode that is about to be written for the first time, and so need not be looked for. */
    void bear(long inode);
}
