package io.cairn.storage.chain;

import java.time.Duration;

/**
 * How much a chain works on at once. All nodes of a cluster use the same sizes.
 *
 * @param windowEntries the mutations of one group that may be unacknowledged
 * @param windowBytes and their size, which a single mutation may exceed
 * @param logEntries the recent mutations that a copy remembers, at least a window's worth
 * @param pageEntries the objects or clients that are listed or removed in one step
 * @param chunkBytes what a resync copies in one step, a multiple of 4 KiB
 * @param clientMemory how long a silent client's answers are kept, at the least
 */
public record Sizes(
        int windowEntries, int windowBytes, int logEntries, int pageEntries, int chunkBytes, Duration clientMemory) {
    public static final Sizes DEFAULT = new Sizes(256, 24 << 20, 4096, 256, 4 << 20, Duration.ofHours(1));
}
