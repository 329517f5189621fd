package io.cairn.storage.store.disk;

import java.time.Duration;

/**
 * When checkpoints happen.
 *
 * @param generationWeight the weight at which a generation is sealed; at twice that, commits are held back
 * @param checkpointInterval how long a lighter generation stays open, and so how soon deleted space returns
 */
record Tuning(long generationWeight, Duration checkpointInterval) {
    static final Tuning DEFAULT = new Tuning(16 << 20, Duration.ofSeconds(2));
}
