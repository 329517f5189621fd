package io.cairn.metadata.tree;

import static io.cairn.protocol.wire.ErrorCode.EINVAL;

import io.cairn.metadata.access.Caller;
import io.cairn.metadata.access.PathWalk;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.SetAttributes;

/** chown(2), then chmod(2), then utimensat(2), all or none. */
public final class AttributeChange {
    /** As in chown(2), this id leaves the owner or group as it is. */
    private static final int UNCHANGED = -1;

    private final PathWalk paths;
    private final Caller caller;
    private final TreeEditor editor;

    public AttributeChange(PathWalk paths, Caller caller, TreeEditor editor) {
        this.paths = paths;
        this.caller = caller;
        this.editor = editor;
    }

    public Inode set(SetAttributes request) throws Refusal {
        Inode inode = paths.find(request.getLocation(), request.getFollow());
        boolean chown = request.hasUid() || request.hasGid();
        boolean utimes = request.hasAtime() || request.hasMtime() || request.getAtimeNow() || request.getMtimeNow();
        if (!chown && !utimes && !request.hasMode()) {
            return inode;
        }
        inode.requireWritable();
        Attributes.Builder changed = inode.attributes().toBuilder().setCtime(editor.now());
        if (chown) {
            changeOwner(inode, request, changed);
        }
        if (request.hasMode()) {
            if (inode.isSymlink()) {
                throw Refusal.of(EINVAL, "a symbolic link's mode cannot be changed");
            }
            caller.requireOwner(inode);
            changed.setMode(caller.modeAfterChmod(request.getMode(), changed.getGid()));
        }
        if (utimes) {
            changeTimes(inode, request, changed);
        }
        return editor.save(inode.with(changed));
    }

    static void setOwner(Caller caller, Inode inode, int uid, int gid, Attributes.Builder changed) throws Refusal {
        if (uid != UNCHANGED) {
            caller.requireChown(inode, uid);
            changed.setUid(uid);
        }
        if (gid != UNCHANGED) {
            caller.requireChgrp(inode, gid);
            changed.setGid(gid);
        }
    }

    private void changeTimes(Inode inode, SetAttributes request, Attributes.Builder changed) throws Refusal {
        if (request.getAtimeNow() && request.getMtimeNow()) {
            caller.requireTouch(inode);
        } else {
            caller.requireOwner(inode);
        }
        if (request.getAtimeNow() || request.hasAtime()) {
            changed.setAtime(request.getAtimeNow() ? editor.now() : request.getAtime());
        }
        if (request.getMtimeNow() || request.hasMtime()) {
            changed.setMtime(request.getMtimeNow() ? editor.now() : request.getMtime());
        }
    }

    private void changeOwner(Inode inode, SetAttributes request, Attributes.Builder changed) throws Refusal {
        int uid = request.hasUid() ? request.getUid() : UNCHANGED;
        int gid = request.hasGid() ? request.getGid() : UNCHANGED;
        setOwner(caller, inode, uid, gid, changed);
        int mode = caller.modeAfterChown(inode);
        if (mode != inode.mode()) {
            caller.requireOwner(inode);
            changed.setMode(mode);
        }
    }
}
