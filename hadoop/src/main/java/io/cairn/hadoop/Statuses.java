package io.cairn.hadoop;

import io.cairn.client.Accounts;
import io.cairn.client.AttributeChange;
import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.Caller;
import io.cairn.client.DirectoryEntry;
import io.cairn.client.Listing;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.wire.ErrorCode;
import java.io.IOException;
import java.time.Instant;
import java.util.NoSuchElementException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.functional.RemoteIterators;
import org.jspecify.annotations.Nullable;

/** Between Cairn's attributes and Hadoop's. Hadoop has turned symbolic links off, so it sees what they lead to. */
final class Statuses {
    private static final int PERMISSIONS_AND_STICKY = 01777;
    private static final long UNCHANGED = -1;

    private Statuses() {}

    static FileStatus of(CairnPath path, io.cairn.client.FileStatus status) {
        boolean directory = status.isDirectory();
        return new FileStatus(
                status.size(),
                directory,
                directory ? 0 : Defaults.REPLICAS,
                directory ? 0 : Defaults.OBJECT_SIZE,
                status.modified().toEpochMilli(),
                status.accessed().toEpochMilli(),
                new FsPermission((short) (status.mode() & PERMISSIONS_AND_STICKY)),
                Accounts.USERS.nameOf(status.uid()),
                Accounts.GROUPS.nameOf(status.gid()),
                new Path(CairnFileSystem.SCHEME, null, path.toString()));
    }

    /** A directory's entries, a page at a time, or the file itself. */
    static RemoteIterator<FileStatus> list(Cairn cairn, CairnPath path) throws IOException {
        try {
            return new Entries(cairn, cairn.list(path));
        } catch (CairnException e) {
            if (e.code() != ErrorCode.ENOTDIR) {
                throw e;
            }
            return RemoteIterators.remoteIteratorFromSingleton(of(path, cairn.stat(path)));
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
        private @Nullable FileStatus ahead;

        Entries(Cairn cairn, Listing listing) {
            this.cairn = cairn;
            this.listing = listing;
        }

        @Override
        public boolean hasNext() throws IOException {
            try {
                while (ahead == null) {
                    DirectoryEntry entry = listing.next();
                    if (entry == null) {
                        return false;
                    }
                    ahead = entry.status().isSymbolicLink() ? follow(entry.path()) : of(entry.path(), entry.status());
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
                return of(link, cairn.stat(link));
            } catch (CairnException e) {
                if (Failures.isMissing(e) || e.code() == ErrorCode.ELOOP) {
                    return null;
                }
                throw e;
            }
        }
    }
}
