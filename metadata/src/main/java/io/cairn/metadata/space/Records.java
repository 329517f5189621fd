package io.cairn.metadata.space;

import io.cairn.consensus.Reader;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tree;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Reads the inodes that the shard's own records refer to, where a missing one is damage and no caller's fault. */
public final class Records {
    private Records() {}

    public static Inode inode(Reader reader, long number) {
        try {
            return new Tree(reader).referenced(number);
        } catch (Refusal damaged) {
            throw new UncheckedIOException(damaged.getMessage(), new IOException(damaged));
        }
    }
}
