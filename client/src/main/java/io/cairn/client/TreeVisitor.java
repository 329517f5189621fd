package io.cairn.client;

import java.io.IOException;

/** Is shown a tree depth first, by {@link Cairn#walk}. What it throws ends the walk. */
@FunctionalInterface
public interface TreeVisitor {
    /** Each entry, the top one included. A directory comes before what it holds. */
    void visit(DirectoryEntry entry) throws IOException;

    /** Each directory again, after what it holds. */
    default void leave(DirectoryEntry directory) throws IOException {}

    /** A directory that cannot be listed. If this returns, the walk leaves that directory and goes on. */
    default void failed(DirectoryEntry directory, IOException failure) throws IOException {
        throw failure;
    }
}
