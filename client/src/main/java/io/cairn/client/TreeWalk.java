package io.cairn.client;

import io.cairn.client.cluster.Cluster;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.route.Locations;
import io.cairn.protocol.wire.Location;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** Walks a tree by inode, so that neither its depth nor a link swapped in meanwhile can lead the walk astray. */
final class TreeWalk {
    private static final class Level {
        final DirectoryEntry directory;

        @Nullable
        Listing listing;

        Level(DirectoryEntry directory) {
            this.directory = directory;
        }
    }

    private final Cluster cluster;
    private final TreeVisitor visitor;
    private final Deque<Level> levels = new ArrayDeque<>();

    TreeWalk(Cluster cluster, TreeVisitor visitor) {
        this.cluster = cluster;
        this.visitor = visitor;
    }

    void from(DirectoryEntry top) throws IOException {
        enter(top);
        while (!levels.isEmpty()) {
            DirectoryEntry next = nextOf(levels.element());
            if (next == null) {
                visitor.leave(levels.pop().directory);
            } else {
                enter(next);
            }
        }
    }

    private void enter(DirectoryEntry entry) throws IOException {
        visitor.visit(entry);
        if (entry.status().isDirectory()) {
            levels.push(new Level(entry));
        }
    }

    private @Nullable DirectoryEntry nextOf(Level level) throws IOException {
        try {
            if (level.listing == null) {
                Location inode = Locations.of(level.directory.status().inode());
                level.listing = new Listing(cluster, level.directory.path(), inode);
            }
            return level.listing.next();
        } catch (CairnException e) {
            visitor.failed(level.directory, e);
            return null;
        }
    }
}
