package io.cairn.client.capability;

import io.cairn.protocol.wire.Claim;

/** A part of the client that holds claims. */
public interface Claimant {
    boolean holdsAnything();

    /** Whether it knows of a claim on the inode, or is getting or giving back one. */
    boolean knowsOfClaim(long inode);

    /** Comes down to this claim on the inode, if it has a higher one. */
    void recall(long inode, Claim keep);

    /** The session has ended, and its claims and locks with it. */
    void fenced();

    /** Called twice a second while anything is held. */
    void tick();
}
