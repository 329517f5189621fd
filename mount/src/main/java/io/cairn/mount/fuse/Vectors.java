package io.cairn.mount.fuse;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** An array of {@code struct iovec}. It does not keep the memory that it points at alive. */
final class Vectors {
    final MemorySegment memory;

    Vectors(Arena arena, int capacity) {
        memory = arena.allocate(JAVA_LONG, 2L * capacity);
    }

    /** Points at what remains of a direct buffer. */
    void set(int index, ByteBuffer buffer) {
        set(index, MemorySegment.ofBuffer(buffer));
    }

    void set(int index, MemorySegment segment) {
        memory.setAtIndex(JAVA_LONG, 2L * index, segment.address());
        memory.setAtIndex(JAVA_LONG, 2L * index + 1, segment.byteSize());
    }
}
