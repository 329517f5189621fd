package io.cairn.client.capability;

import io.cairn.protocol.wire.Claim;

/** A part of the client that holds claims. */
public interface Claimant {
    /** Whether it needs a shard's lease for anything but the inodes that it has pinned. */
    default boolean holdsAnythingAt(int shard) {
        return false;
    }

    default boolean hasLocksAt(int shard) {
        return false;
    }

    /** Whether it knows of a claim on the inode, or is getting or giving back one. */
    boolean knowsOfClaim(long inode);

    /** Comes down to this claim on the inode, if it has a higher one. */
    void recall(long inode, Claim keep);

    /** The session with a shard has ended, and its claims and locks with it. */
    void fenced(int shard);

    /** Called twice a second while anything is held. */
    void tick();
}
