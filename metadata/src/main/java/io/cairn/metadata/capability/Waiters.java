package io.cairn.metadata.capability;

/** The requests that are parked. These calls only take note; none decides a request. */
public interface Waiters {
    boolean anyOn(long inode);

    /** What was in the way on this inode may be gone. */
    void wake(long inode);

    void wakeAll();
}
