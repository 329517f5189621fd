package io.cairn.storage.store.disk;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The effects of one commit, visible as soon as they are added. It is built on the loop, then given to the journal. */
final class Transaction {
    /** Bytes that went straight to their file, which is retained until {@link #release}. */
    record Bulk(DataFile file, long position, int length, boolean staysCached) {}

    final long generation;
    final List<Effect> effects = new ArrayList<>();

    /** What must be synced before the effects are journaled. */
    final List<Bulk> writtenInPlace = new ArrayList<>();

    private final Contents contents;
    private int encodedSize;

    Transaction(Contents contents) {
        this.contents = contents;
        this.generation = contents.open().number;
    }

    void add(Effect effect) {
        contents.apply(effect);
        effects.add(effect);
        encodedSize = Math.addExact(encodedSize, effect.encodedSize());
    }

    /** Writes straight to a file, where nothing that was ever committed has been. */
    void writeInPlace(BlockAddress address, ByteBuf data, boolean staysCached) throws IOException {
        DataFile file = contents.file(address.file());
        file.retain();
        writtenInPlace.add(new Bulk(file, address.position(), data.readableBytes(), staysCached));
        file.write(address.position(), data.nioBuffers());
    }

    int encodedSize() {
        return encodedSize;
    }

    void release() {
        writtenInPlace.forEach(bulk -> bulk.file().release());
    }
}
