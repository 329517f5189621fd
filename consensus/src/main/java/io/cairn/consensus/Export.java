package io.cairn.consensus;

import java.io.Closeable;
import java.io.IOException;
import java.util.function.BiPredicate;

/** All of a group's rows at one instant. Its calls block on the disk, and are for one thread at a time. */
public interface Export extends Closeable {
    /**
     * Shows the visitor the rows in order, until it returns false. Each key starts with the id of its table.
     *
     * @param after the key to go on from; empty to start at the first
     */
    void scan(byte[] after, BiPredicate<byte[], byte[]> visitor) throws IOException;
}
