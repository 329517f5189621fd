package io.cairn.metadata.state;

/** Says, for one try, which of the inodes that it has read are this shard's. */
public interface Residence {
    /** For work that reads only the shard's own rows. */
    Residence LOCAL = new Residence() {
        @Override
        public boolean isHere(Inode inode) {
            return true;
        }

        @Override
        public void requireHere(Inode inode) {}

        @Override
        public void requireExact(Inode inode) {}
    };

    boolean isHere(Inode inode);

    /** Whether all that can change the inode is decided here, so that it may be cached or buffered. */
    default boolean isWhole(Inode inode) {
        return isHere(inode) && !inode.stored().hasPartition();
    }

    /** Refers the request to the inode's shard, if that is another. */
    void requireHere(Inode inode) throws Refusal;

    /** Ends the try unless a directory was read with its counts, times and version. */
    void requireExact(Inode inode);
}
