package io.cairn.cli.command;

import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.DirectoryEntry;
import io.cairn.client.Listing;
import io.cairn.client.TreeVisitor;
import java.io.IOException;

/** Walks over trees in Cairn that go on past a directory that cannot be listed. */
public final class Trees {
    private Trees() {}

    /** As {@link Cairn#walk}, but the top entry is taken as given: it may stand for the target of a symbolic link. */
    public static void walk(Session session, DirectoryEntry top, TreeVisitor visitor) throws IOException {
        if (!top.status().isDirectory()) {
            visitor.visit(top);
            return;
        }
        Cairn cairn = session.cairn();
        if (cairn.statLink(top.path()).isDirectory()) {
            cairn.walk(top.path(), reportingFailures(session, visitor));
            return;
        }
        Listing listing = cairn.list(top.path());
        visitor.visit(top);
        for (DirectoryEntry entry = listing.next(); entry != null; entry = listing.next()) {
            walk(session, entry, visitor);
        }
        visitor.leave(top);
    }

    /** What a command-line argument leads to, through symbolic links. */
    public static DirectoryEntry follow(Cairn cairn, CairnPath path) throws IOException {
        return new DirectoryEntry(path, cairn.stat(path));
    }

    private static TreeVisitor reportingFailures(Session session, TreeVisitor visitor) {
        return new TreeVisitor() {
            @Override
            public void visit(DirectoryEntry entry) throws IOException {
                visitor.visit(entry);
            }

            @Override
            public void leave(DirectoryEntry directory) throws IOException {
                visitor.leave(directory);
            }

            @Override
            public void failed(DirectoryEntry directory, IOException failure) throws IOException {
                session.report(failure);
            }
        };
    }
}
