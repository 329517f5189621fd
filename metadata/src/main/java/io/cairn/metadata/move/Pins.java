package io.cairn.metadata.move;

import io.cairn.consensus.Reader;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tree;

/** A directory belongs in the shard that the nearest pin at or above it names. */
final class Pins {
    private Pins() {}

    /** 0 if it has none of its own. */
    static int on(Inode directory) {
        return directory.stored().getPolicy().getPin();
    }

    /** 0 if none binds it. */
    static int binding(Reader reader, Inode directory) throws Refusal {
        Tree tree = new Tree(reader);
        Inode current = directory;
        while (on(current) == 0 && current.place().directory() > 0) {
            current = tree.parentOf(current);
        }
        return on(current);
    }
}
