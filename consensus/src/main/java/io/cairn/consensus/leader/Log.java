package io.cairn.consensus.leader;

import java.nio.ByteBuffer;

/** Where one {@link Leader} sends its batches. */
@FunctionalInterface
public interface Log {
    /**
     * Starts to replicate a batch, and keeps the buffer. Later, the leader is told either
     * {@link Leader#committed} or {@link Leader#depose}; until then it appends no other.
     */
    void append(ByteBuffer changes);
}
