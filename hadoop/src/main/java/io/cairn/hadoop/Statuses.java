package io.cairn.hadoop;

import io.cairn.client.Accounts;
import io.cairn.client.AttributeChange;
import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.Caller;
import io.cairn.client.DirectoryEntry;
import io.cairn.client.Listing;
import io.cairn.client.Usage;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import java.io.IOException;
import java.time.Instant;
import java.util.NoSuchElementException;
import org.apache.hadoop.fs.ContentSummary;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.util.functional.RemoteIterators;
import org.jspecify.annotations.Nullable;

/** Between Cairn's attributes and Hadoop's. Hadoop has turned symbolic links off, so it sees what they lead to. */
final class Statuses {
    private static final long UNCHANGED = -1;

    private Statuses() {}

    static FileStatus of(Cairn cairn, CairnPath path) throws IOException {
        return new HadoopStatus(path, cairn.stat(path), new Replication(cairn, path));
    }

    static ContentSummary summaryOf(Cairn cairn, CairnPath path) throws IOException {
        io.cairn.client.FileStatus top = cairn.stat(path);
        ContentSummary.Builder summary = new ContentSummary.Builder();
        long bytes = top.size();
        if (top.isDirectory()) {
            Usage usage = cairn.usage(path.resolve(".")); // The dot leads through a symbolic link.
            bytes = usage.bytes();
            summary.fileCount(usage.files()).directoryCount(usage.directories());
        } else {
            summary.fileCount(1);
        }
        return summary.length(bytes)
                .spaceConsumed(bytes * new Replication(cairn, path).get())
                .build();
    }

    /** A directory's entries, a page at a time, or the file itself. */
    static RemoteIterator<FileStatus> list(Cairn cairn, CairnPath path) throws IOException {
        try {
            return new Entries(cairn, path);
        } catch (CairnException e) {
            if (e.code() != ErrorCode.ENOTDIR) {
                throw e;
            }
            return RemoteIterators.remoteIteratorFromSingleton(of(cairn, path));
        }
    }

    static int bitsOf(FsAction action) {
        return (action.implies(FsAction.READ) ? Caller.READ : 0)
                | (action.implies(FsAction.WRITE) ? Caller.WRITE : 0)
                | (action.implies(FsAction.EXECUTE) ? Caller.EXECUTE : 0);
    }

    static AttributeChange ownedBy(Path path, @Nullable String user, @Nullable String group) throws IOException {
        AttributeChange change = AttributeChange.NONE;
        if (user != null) {
            change = change.uid(Accounts.USERS.numberOf(user).orElseThrow(() -> unknown(path, "user", user)));
        }
        if (group != null) {
            change = change.gid(Accounts.GROUPS.numberOf(group).orElseThrow(() -> unknown(path, "group", group)));
        }
        return change;
    }

    static AttributeChange dated(long modified, long accessed) {
        AttributeChange change = AttributeChange.NONE;
        if (modified != UNCHANGED) {
            change = change.modified(Instant.ofEpochMilli(modified));
        }
        if (accessed != UNCHANGED) {
            change = change.accessed(Instant.ofEpochMilli(accessed));
        }
        return change;
    }

    private static IOException unknown(Path path, String kind, String name) {
        return new IOException("cannot change the owner of %s: this machine has no %s '%s'. Add it, or give its number."
                .formatted(path, kind, name));
    }

    private static final class Entries implements RemoteIterator<FileStatus> {
        private final Cairn cairn;
        private final Listing listing;
        private final Replication replication;
        private @Nullable FileStatus ahead;

        Entries(Cairn cairn, CairnPath directory) throws IOException {
            this.cairn = cairn;
            this.listing = cairn.list(directory);
            this.replication = new Replication(cairn, directory);
        }

        @Override
        public boolean hasNext() throws IOException {
            try {
                while (ahead == null) {
                    DirectoryEntry entry = listing.next();
                    if (entry == null) {
                        return false;
                    }
                    ahead = entry.status().isSymbolicLink()
                            ? follow(entry.path())
                            : new HadoopStatus(entry.path(), entry.status(), replication);
                }
                return true;
            } catch (CairnException e) {
                throw Failures.ofReading(e);
            }
        }

        @Override
        public FileStatus next() throws IOException {
            FileStatus next = hasNext() ? ahead : null;
            if (next == null) {
                throw new NoSuchElementException();
            }
            ahead = null;
            return next;
        }

        /** Null for a link that leads nowhere. */
        private @Nullable FileStatus follow(CairnPath link) throws IOException {
            try {
                return of(cairn, link);
            } catch (CairnException e) {
                if (Failures.isMissing(e) || e.code() == ErrorCode.ELOOP) {
                    return null;
                }
                throw e;
            }
        }
    }
}
