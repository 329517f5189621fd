package io.cairn.client.behind;

import com.google.protobuf.ByteString;
import io.cairn.client.cluster.Session;
import io.cairn.protocol.wire.Layout;
import io.cairn.protocol.wire.OwnedDirectory;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A directory that this client owns, or will when its mkdir is committed. No path passes it without a recall. */
final class Owned {
    private static final long UNKNOWN = -1;

    final long inode;
    final Session session;
    final Layout layout;

    /** The change that made it, or 0 if it was there before. */
    final long madeBy;

    /** The last change that must be committed before the claim goes. */
    long lastChange;

    long usedAt;
    boolean leaving;

    /** Whether no other client can reach the files and links in it but through it. */
    boolean unshared;

    private long entries;
    private @Nullable Set<ByteString> allNames;

    Owned(Session session, OwnedDirectory granted, long now) {
        this(granted.getInode(), session, granted.getLayout(), 0, now);
        unshared = granted.getUnshared();
        entries = granted.getEntries();
        allNames = entries == 0 ? allNames : null;
    }

    /** An empty one. */
    Owned(long inode, Session session, Layout layout, long madeBy, long now) {
        this.inode = inode;
        this.session = session;
        this.layout = layout;
        this.madeBy = madeBy;
        lastChange = madeBy;
        usedAt = now;
        unshared = true;
        allNames = new HashSet<>();
    }

    boolean isKnownEmpty() {
        return entries == 0;
    }

    boolean isKnownToLack(ByteString name) {
        return allNames != null && !allNames.contains(name);
    }

    int namesKept() {
        return allNames == null ? 0 : allNames.size();
    }

    void added(ByteString name) {
        entries += entries == UNKNOWN ? 0 : 1;
        if (allNames != null) {
            allNames.add(name);
        }
    }

    void removed(ByteString name) {
        entries -= entries == UNKNOWN ? 0 : 1;
        if (allNames != null) {
            allNames.remove(name);
        }
    }

    void forgetNames() {
        allNames = null;
    }

    /** For when its names may change in a way that is not followed here. */
    void loseTrack() {
        entries = UNKNOWN;
        allNames = null;
    }
}
