package io.cairn.storage.store.disk;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The effects of one commit, visible as soon as they are added. It is built on the loop, then given to the journal. */
final class Transaction {
    final long generation;
    final List<Effect> effects = new ArrayList<>();

    /** Files that must be synced before the effects are journaled. Each is retained until {@link #release}. */
    final List<DataFile> writtenInPlace = new ArrayList<>();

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
    void writeInPlace(BlockAddress address, ByteBuf data, boolean cached) throws IOException {
        DataFile file = contents.file(address.file());
        file.retain();
        writtenInPlace.add(file);
        if (cached) {
            file.write(address.position(), data.nioBuffers());
        } else {
            file.writeLater(address.position(), data.retain());
        }
    }

    int encodedSize() {
        return encodedSize;
    }

    void release() {
        writtenInPlace.forEach(DataFile::release);
    }
}
