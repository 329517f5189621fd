package io.cairn.consensus;

/** How a commit ended. */
public enum Outcome {
    /** All that the transaction wrote and read is durable on a majority, and it was decided under the lease. */
    COMMITTED,

    /** What it read must not be shown. Its writes may yet take effect, all or none, under the next leader. */
    LEADERSHIP_LOST
}
