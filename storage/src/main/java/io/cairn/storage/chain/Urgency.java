package io.cairn.storage.chain;

/** What a fetch from another member has to give way to. */
enum Urgency {
    /** Nothing: an activation or a reader waits for it. */
    AWAITED,
    /** The disk's repair bandwidth and free space. */
    BACKGROUND,
    /** Those, and clients. */
    YIELDING
}
