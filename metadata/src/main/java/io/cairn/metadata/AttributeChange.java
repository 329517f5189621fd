package io.cairn.metadata;

import static io.cairn.protocol.wire.ErrorCode.EINVAL;

import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.SetAttributes;

/** chown(2), then chmod(2), then utimensat(2), all or none. */
final class AttributeChange {
    /** As in chown(2), this id leaves the owner or group as it is. */
    private static final int UNCHANGED = -1;

    private final PathWalk paths;
    private final Caller caller;
    private final TreeEditor editor;

    AttributeChange(PathWalk paths, Caller caller, TreeEditor editor) {
        this.paths = paths;
        this.caller = caller;
        this.editor = editor;
    }

    Inode set(SetAttributes request) throws Refusal {
        Inode inode = paths.find(request.getLocation(), request.getFollow());
        boolean chown = request.hasUid() || request.hasGid();
        boolean utimes = request.hasAtime() || request.hasMtime();
        if (!chown && !utimes && !request.hasMode()) {
            return inode;
        }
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
            caller.requireOwner(inode);
            changed.setAtime(request.hasAtime() ? request.getAtime() : changed.getAtime());
            changed.setMtime(request.hasMtime() ? request.getMtime() : changed.getMtime());
        }
        return editor.save(inode.with(changed));
    }

    private void changeOwner(Inode inode, SetAttributes request, Attributes.Builder changed) throws Refusal {
        if (request.hasUid() && request.getUid() != UNCHANGED) {
            caller.requireChown(inode, request.getUid());
            changed.setUid(request.getUid());
        }
        if (request.hasGid() && request.getGid() != UNCHANGED) {
            caller.requireChgrp(inode, request.getGid());
            changed.setGid(request.getGid());
        }
        int mode = caller.modeAfterChown(inode);
        if (mode != inode.mode()) {
            caller.requireOwner(inode);
            changed.setMode(mode);
        }
    }
}
