package io.cairn.metadata.capability;

/**
 * What a request is blocked by, for the people who wonder.
 *
 * @param what completes "waiting for"
 * @param holder the session that has it, or 0
 */
public record Obstacle(long inode, String what, long holder) {
    static final String LOCK = "a lock";
    static final String CLAIM = "the right to write";
    static final String CACHE = "the right to cache";
    static final String TURN = "the turn";
    static final String RECOVERY = "the recovery of a lost writer's data";
    public static final String SHARDS = "another metadata shard";
    static final String OTHER = "the shard's earlier work on it";
}
