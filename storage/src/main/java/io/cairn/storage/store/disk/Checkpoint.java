package io.cairn.storage.store.disk;

import static io.cairn.protocol.layout.Checksums.BLOCK_SIZE;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeSet;

/**
 * Moves a generation that is durable in the journal to its final place. The index comes last: until it names the
 * generation, a crash makes replay do all of this again.
 */
final class Checkpoint {
    private static final int WRITE_SIZE = 256 << 10;

    private Checkpoint() {}

    static void write(Generation generation, DataDirectory data, Index index, Runnable onSync) throws IOException {
        data.remove(generation.removedFiles);
        Set<Long> changedFiles = new TreeSet<>();
        generation.freed.keySet().forEach(address -> changedFiles.add(address.file()));
        generation.blocks.keySet().forEach(address -> changedFiles.add(address.file()));
        try (Arena arena = Arena.ofConfined()) {
            ByteBuffer buffer = arena.allocate(WRITE_SIZE).asByteBuffer();
            for (long id : changedFiles) {
                DataFile file = data.open(id);
                try {
                    punch(Generation.within(generation.freed, id), file);
                    writeBlocks(Generation.within(generation.blocks, id), file, buffer);
                    file.sync();
                    onSync.run();
                } finally {
                    file.release();
                }
            }
        }
        data.syncNames(changedFiles);
        index.checkpoint(generation);
    }

    /** Punches ranges that touch as one. */
    private static void punch(NavigableMap<BlockAddress, Integer> ranges, DataFile file) throws IOException {
        long start = 0;
        long end = 0;
        for (Map.Entry<BlockAddress, Integer> range : ranges.entrySet()) {
            if (range.getKey().position() > end) {
                punch(start, end, file);
                start = range.getKey().position();
            }
            end = Math.max(end, range.getKey().plus(range.getValue()).position());
        }
        punch(start, end, file);
    }

    private static void punch(long start, long end, DataFile file) throws IOException {
        if (end > start) {
            file.punchHole(start, end - start);
        }
    }

    /** Writes neighbours together, and pads short blocks so that the kernel need not read their pages first. */
    private static void writeBlocks(NavigableMap<BlockAddress, byte[]> blocks, DataFile file, ByteBuffer run)
            throws IOException {
        long start = 0;
        run.clear();
        for (Map.Entry<BlockAddress, byte[]> block : blocks.entrySet()) {
            long position = block.getKey().position();
            if (position != start + run.position() || !run.hasRemaining()) {
                file.write(start, run.flip());
                run.clear();
                start = position;
            }
            run.put(block.getValue()).put(Blocks.ZEROS, 0, BLOCK_SIZE - block.getValue().length);
        }
        file.write(start, run.flip());
    }
}
