package io.cairn.storage.chain;

import io.cairn.protocol.layout.ObjectId;
import java.util.LinkedHashSet;
import java.util.List;

/** Some of a disk's chunks that were damaged, and that no peer could mend. They are taken up again in turn. */
final class Unmended {
    private static final int MAX_CHUNKS = 256;

    private final LinkedHashSet<Chunk> chunks = new LinkedHashSet<>();

    /** False if it was known, or there is no room to know it. */
    boolean add(Chunk chunk) {
        return chunks.size() < MAX_CHUNKS && chunks.add(chunk);
    }

    void remove(Chunk chunk) {
        chunks.remove(chunk);
    }

    List<ObjectId> objects() {
        return chunks.stream().map(Chunk::object).distinct().toList();
    }

    boolean isEmpty() {
        return chunks.isEmpty();
    }

    /** The one whose turn it is. There must be one. */
    Chunk rotate() {
        Chunk chunk = chunks.getFirst();
        chunks.addLast(chunk);
        return chunk;
    }
}
