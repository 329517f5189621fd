package io.cairn.client.behind;

import com.google.protobuf.ByteString;
import io.cairn.client.capability.HeldInode;
import io.cairn.client.capability.Holder;
import io.cairn.client.cluster.Session;
import io.cairn.protocol.wire.Attributes;
import org.jspecify.annotations.Nullable;

/** What a client knows without asking: its cache, with the queued changes laid over it. */
public final class Knowledge {
    private final Holder holder;
    private final ChangeQueue queue;
    private final Overlay overlay;
    private final Ownership ownership;

    Knowledge(Holder holder, ChangeQueue queue, Overlay overlay, Ownership ownership) {
        this.holder = holder;
        this.queue = queue;
        this.overlay = overlay;
        this.ownership = ownership;
    }

    /** The inode that a name stands for, 0 if it is absent, or null if that is not known. */
    public @Nullable Long name(long directory, ByteString name) {
        Overlay.Binding queued = overlay.find(directory, name);
        if (queued != null) {
            return holds(queued.session()) ? Long.valueOf(queued.inode()) : null;
        }
        Owned owned = ownership.find(directory);
        if (owned != null && owned.isKnownToLack(name) && holds(owned.session)) {
            return 0L;
        }
        return holder.findName(directory, name);
    }

    /** Null if they are not known. What open files have written is not in them. */
    public @Nullable Attributes attributes(long inode) {
        Overlay.Shadow queued = overlay.find(inode);
        if (queued != null) {
            return holds(queued.session()) ? queued.attributes().get() : null;
        }
        HeldInode held = holder.find(inode);
        return held != null && holder.trusts(held) ? held.attributes() : null;
    }

    /** The attributes that queued changes give an inode, or null if the shard's word on it stands. */
    public @Nullable Attributes queued(long inode) {
        Overlay.Shadow queued = overlay.find(inode);
        return queued == null || queued.session().isEnded()
                ? null
                : queued.attributes().get();
    }

    /** Whether the shard would give an old answer about this inode. */
    public boolean isAhead(long inode) {
        return overlay.find(inode) != null;
    }

    /** Whether the shard would give an old answer about this name. */
    public boolean isAhead(long directory, ByteString name) {
        Owned owned = ownership.find(directory);
        return overlay.find(directory, name) != null || (owned != null && !queue.hasEnded(owned.madeBy));
    }

    /** Whether caches above may keep what is known of the inode, and of the names in it. */
    public boolean lends(long inode) {
        Owned owned = ownership.find(inode);
        if (owned != null && (owned.leaving || !holds(owned.session))) {
            return false;
        }
        return isAhead(inode) ? owned != null : holder.lends(holder.find(inode));
    }

    /** When they must ask again. */
    public long lentUntil(long inode) {
        Owned owned = ownership.find(inode);
        return owned == null ? holder.leaseEnd(holder.find(inode)) : holder.leaseEndOf(owned.session);
    }

    boolean holds(Session session) {
        return holder.backend().nanoTime() - holder.leaseEndOf(session) < 0;
    }
}
