package io.cairn.storage.store.disk;

import io.cairn.protocol.layout.Checksums;
import java.util.HashSet;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * The net result of the commits between two checkpoints. The event loop fills it; once sealed it is only read, by the
 * checkpoint's thread too.
 */
final class Generation {
    private static final int MEMORY_PER_EFFECT = 96;

    final long number;

    /** An empty value stands for a deleted key. */
    final NavigableMap<Key, Optional<byte[]>> entries = new TreeMap<>();

    /** These are newer than any of {@link #freed} that they overlap. */
    final NavigableMap<BlockAddress, byte[]> blocks = new TreeMap<>();

    /** The first block and the number of blocks of each range. */
    final NavigableMap<BlockAddress, Integer> freed = new TreeMap<>();

    final Set<Long> removedFiles = new HashSet<>();

    private long weight;

    Generation(long number) {
        this.number = number;
    }

    void apply(Effect effect) {
        weight += effect.encodedSize() + MEMORY_PER_EFFECT;
        switch (effect) {
            case Effect.Put(Key key, byte[] value) -> entries.put(key, Optional.of(value));
            case Effect.Delete(Key key) -> entries.put(key, Optional.empty());
            case Effect.WriteBlock(var address, byte[] bytes) -> {
                blocks.put(address, bytes);
                weight += Checksums.BLOCK_SIZE - bytes.length;
            }
            case Effect.FreeBlocks(var first, int count) -> {
                blocks.subMap(first, first.plus(count)).clear();
                freed.merge(first, count, Math::max);
            }
            case Effect.RemoveFile(long file) -> {
                within(blocks, file).clear();
                within(freed, file).clear();
                removedFiles.add(file);
            }
        }
    }

    /** Counts the padding that a commit may need in the journal. */
    void endCommit() {
        weight = Frame.padded(weight);
    }

    /** An upper estimate of the bytes this takes in memory, in the journal, and at its checkpoint. */
    long weight() {
        return weight;
    }

    boolean isEmpty() {
        return weight == 0;
    }

    static <V> NavigableMap<BlockAddress, V> within(NavigableMap<BlockAddress, V> map, long file) {
        return map.subMap(new BlockAddress(file, 0), true, new BlockAddress(file + 1, 0), false);
    }
}
