package io.cairn.storage.chain;

import io.cairn.protocol.layout.ObjectId;

/** The part of an object that is verified, and mended, in one step. */
record Chunk(ObjectId object, int offset) {
    static final int BYTES = 1 << 20;

    static Chunk containing(ObjectId object, int offset) {
        return new Chunk(object, offset - offset % BYTES);
    }

    Chunk next() {
        return new Chunk(object, offset + BYTES);
    }
}
