package io.cairn.storage.chain;

import io.cairn.protocol.layout.ObjectId;
import java.util.LinkedHashSet;
import java.util.List;

/** Some of a disk's chunks that were damaged, and that no peer could mend. They are taken up again in turn. */
final class Unmended {
    private static final int MAX_CHUNKS = 256;

    private final LinkedHashSet<Chunk> chunks = new LinkedHashSet<>();
    private volatile List<ObjectId> objects = List.of();

    /** False if it was known, or there is no room to know it. */
    boolean add(Chunk chunk) {
        boolean added = chunks.size() < MAX_CHUNKS && chunks.add(chunk);
        if (added) {
            publish();
        }
        return added;
    }

    void remove(Chunk chunk) {
        if (chunks.remove(chunk)) {
            publish();
        }
    }

    /** Unlike the other methods, any thread may call this. */
    List<ObjectId> objects() {
        return objects;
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

    private void publish() {
        objects = chunks.stream().map(Chunk::object).distinct().toList();
    }
}
