package io.cairn.client.capability;

import com.google.protobuf.ByteString;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.SetAttributes;
import io.cairn.protocol.wire.User;

/** The attributes that the shard will give an inode, for a trusted client's change at a given time. */
public final class Forecast {
    public static final int PERMISSIONS = 0777;

    private static final int STICKY = 01000;
    private static final int SETGID = 02000;
    private static final int SETUID = 04000;

    private Forecast() {}

    /** For a mode that has only permissions. */
    public static Attributes file(long inode, User user, Attributes parent, int mode, long now) {
        return made(inode, user, parent, now).setMode(mode).build();
    }

    public static Attributes directory(long inode, User user, Attributes parent, int mode, long now) {
        return made(inode, user, parent, now)
                .setType(Attributes.Type.DIRECTORY)
                .setMode((mode & (PERMISSIONS | STICKY)) | (parent.getMode() & SETGID))
                .setLinks(2)
                .build();
    }

    public static Attributes symlink(long inode, User user, Attributes parent, ByteString target, long now) {
        return made(inode, user, parent, now)
                .setType(Attributes.Type.SYMLINK)
                .setMode(PERMISSIONS)
                .setTarget(target)
                .setSize(target.size())
                .build();
    }

    /** A directory that a name has come to, or left. */
    public static Attributes withOtherNames(Attributes directory, int moreSubdirectories, long now) {
        return directory.toBuilder()
                .setLinks(directory.getLinks() + moreSubdirectories)
                .setMtime(now)
                .setCtime(now)
                .build();
    }

    public static Attributes renamed(Attributes inode, long now) {
        return inode.toBuilder().setCtime(now).build();
    }

    public static Attributes removed(Attributes inode, long now) {
        return inode.toBuilder().setLinks(0).setCtime(now).build();
    }

    /** False for a change that changes nothing, is refused, or has rules about privileges. */
    public static boolean covers(Attributes inode, SetAttributes change) {
        return !change.equals(SetAttributes.getDefaultInstance())
                && !(change.hasMode() && inode.getType() == Attributes.Type.SYMLINK)
                && (isDirectory(inode) || ((inode.getMode() | change.getMode()) & (SETUID | SETGID)) == 0);
    }

    public static Attributes changed(Attributes inode, SetAttributes change, long now) {
        Attributes.Builder next = inode.toBuilder().setCtime(now);
        if (change.hasMode()) {
            next.setMode(change.getMode() & (SETUID | SETGID | STICKY | PERMISSIONS));
        }
        if (change.hasUid()) {
            next.setUid(change.getUid());
        }
        if (change.hasGid()) {
            next.setGid(change.getGid());
        }
        if (change.hasAtime() || change.getAtimeNow()) {
            next.setAtime(change.getAtimeNow() ? now : change.getAtime());
        }
        if (change.hasMtime() || change.getMtimeNow()) {
            next.setMtime(change.getMtimeNow() ? now : change.getMtime());
        }
        return next.build();
    }

    public static boolean isDirectory(Attributes inode) {
        return inode.getType() == Attributes.Type.DIRECTORY;
    }

    private static Attributes.Builder made(long inode, User user, Attributes parent, long now) {
        return Attributes.newBuilder()
                .setInode(inode)
                .setUid(user.getUid())
                .setGid((parent.getMode() & SETGID) != 0 ? parent.getGid() : user.getGid())
                .setLinks(1)
                .setAtime(now)
                .setMtime(now)
                .setCtime(now);
    }
}
