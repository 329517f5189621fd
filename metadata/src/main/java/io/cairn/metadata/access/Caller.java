package io.cairn.metadata.access;

import static io.cairn.protocol.wire.ErrorCode.EACCES;
import static io.cairn.protocol.wire.ErrorCode.EPERM;

import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.stored.TrashRecord;
import io.cairn.protocol.auth.Audience;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.User;
import org.jspecify.annotations.Nullable;

/**
 * Who asks, and every rule about what they may do. The rules are Linux's, with {@code protected_hardlinks} on.
 *
 * @param behalf the user for whom a trusted mount asks, once its kernel has checked the permissions
 */
public record Caller(Identity identity, @Nullable User behalf) {
    private static final int READ = 4;
    private static final int WRITE = 2;
    private static final int SEARCH = 1;

    public static Caller of(Identity identity, MetadataRequest request) {
        return new Caller(
                identity,
                Audience.TRUSTED.includes(identity) && request.hasOnBehalfOf() ? request.getOnBehalfOf() : null);
    }

    public void requireRoot() throws Refusal {
        if (!isRoot()) {
            throw Refusal.of(EPERM, "only an administrator or a trusted credential may ask this");
        }
    }

    /** The user who acts. */
    public int uid() {
        return behalf == null ? identity.getUid() : behalf.getUid();
    }

    public boolean sees(TrashRecord item) {
        return (isRoot() && (behalf == null || uid() == 0)) || uid() == item.getOwner() || uid() == item.getDeleter();
    }

    public boolean maySearch(Inode directory) {
        return may(directory, SEARCH);
    }

    public void requireSearch(Inode directory) throws Refusal {
        if (!maySearch(directory)) {
            throw Refusal.of(
                    EACCES, "cannot search " + Refusal.quote(directory.place().name()));
        }
    }

    public void requireAccess(Inode inode, boolean read, boolean write) throws Refusal {
        if (!may(inode, bits(read, write))) {
            throw Refusal.of(EACCES);
        }
    }

    /** For a file that is named by its number. Its owner could change its mode, so that is not asked. */
    boolean mayWhileOpen(Inode file, boolean read, boolean write) {
        boolean changes = Audience.WRITERS.includes(identity);
        return (changes || !write) && ((changes && owns(file)) || may(file, bits(read, write)));
    }

    public void requireOwner(Inode inode) throws Refusal {
        if (!owns(inode)) {
            throw Refusal.of(EPERM, "only the owner may change this");
        }
    }

    /** For setting both times to now. */
    public void requireTouch(Inode inode) throws Refusal {
        if (!owns(inode)) {
            requireAccess(inode, false, true);
        }
    }

    /** The kernel leaves it to the file system to hide these from a listing. */
    public boolean seesTrustedXattrs() {
        return isRoot() && (behalf == null || behalf.getUid() == 0);
    }

    /** For adding a name to the directory. */
    public void requireAdd(Inode directory) throws Refusal {
        directory.requireWritable();
        if (!may(directory, WRITE | SEARCH)) {
            throw Refusal.of(
                    EACCES, "cannot write to " + Refusal.quote(directory.place().name()));
        }
    }

    /** For taking one of the victim's names out of the directory. */
    public void requireRemove(Inode directory, Inode victim) throws Refusal {
        requireAdd(directory);
        if (Modes.has(directory.mode(), Modes.STICKY) && !owns(victim) && !owns(directory)) {
            throw Refusal.of(EPERM, "the directory is sticky, and this belongs to another user");
        }
    }

    public void requireSnapshotOf(Inode inode) throws Refusal {
        if (!owns(inode)) {
            throw Refusal.of(EPERM, "only the owner may take a snapshot of this");
        }
    }

    public void requireLinkTo(Inode inode) throws Refusal {
        inode.requireWritable();
        boolean raisesPrivilege =
                Modes.has(inode.mode(), Modes.SETUID) || Modes.has(inode.mode(), Modes.SETGID | Modes.GROUP_EXECUTE);
        if (!owns(inode) && (!inode.isFile() || raisesPrivilege || !may(inode, READ | WRITE))) {
            throw Refusal.of(EPERM, "only the owner may link to this");
        }
    }

    public void requireChown(Inode inode, int uid) throws Refusal {
        if (!isRoot() && uid != inode.attributes().getUid()) {
            throw Refusal.of(EPERM, "only an administrator may change the owner");
        }
        requireOwner(inode);
    }

    public void requireChgrp(Inode inode, int gid) throws Refusal {
        requireOwner(inode);
        if (gid != inode.attributes().getGid() && !actsFor(gid)) {
            throw Refusal.of(EPERM, "not a member of group " + Integer.toUnsignedString(gid));
        }
    }

    /** The owner, group and mode of what this caller makes in a directory. */
    public Attributes.Builder newInode(Inode directory, Attributes.Type type, int requestedMode) {
        boolean inherits = Modes.has(directory.mode(), Modes.SETGID);
        int ownGid = behalf == null ? identity.getGid() : behalf.getGid();
        int gid = inherits ? directory.attributes().getGid() : ownGid;
        int mode = requestedMode & Modes.ALL;
        if (type == Attributes.Type.DIRECTORY) {
            mode = (mode & (Modes.PERMISSIONS | Modes.STICKY)) | (inherits ? Modes.SETGID : 0);
        } else if (Modes.has(mode, Modes.GROUP_EXECUTE)) {
            mode = modeAfterChmod(mode, gid);
        }
        return Attributes.newBuilder().setType(type).setUid(uid()).setGid(gid).setMode(mode);
    }

    public int modeAfterChmod(int requestedMode, int gid) {
        return requestedMode & (actsFor(gid) ? Modes.ALL : Modes.ALL & ~Modes.SETGID);
    }

    public int modeAfterChown(Inode inode) {
        return inode.isDirectory() ? inode.mode() : modeWithoutPrivileges(inode);
    }

    public int modeAfterWrite(Inode file) {
        return isRoot() ? file.mode() : modeWithoutPrivileges(file);
    }

    private int modeWithoutPrivileges(Inode inode) {
        boolean keepsSetgid = !Modes.has(inode.mode(), Modes.GROUP_EXECUTE)
                && actsFor(inode.attributes().getGid());
        return inode.mode() & ~(keepsSetgid ? Modes.SETUID : Modes.SETUID | Modes.SETGID);
    }

    private boolean may(Inode inode, int wanted) {
        if (isRoot()) {
            return true;
        }
        int shift = owns(inode) ? 6 : actsFor(inode.attributes().getGid()) ? 3 : 0;
        return Modes.has(inode.mode() >> shift, wanted);
    }

    private static int bits(boolean read, boolean write) {
        return (read ? READ : 0) | (write ? WRITE : 0);
    }

    private boolean owns(Inode inode) {
        return isRoot() || identity.getUid() == inode.attributes().getUid();
    }

    private boolean actsFor(int gid) {
        return isRoot() || identity.getGid() == gid || identity.getGroupsList().contains(gid);
    }

    /** Whether it passes every check of owners and modes, within its subtree. */
    public boolean isRoot() {
        return Audience.TRUSTED.includes(identity);
    }
}
