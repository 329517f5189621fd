package io.cairn.metadata.tree;

import static io.cairn.protocol.wire.ErrorCode.EBUSY;
import static io.cairn.protocol.wire.ErrorCode.EINVAL;
import static io.cairn.protocol.wire.ErrorCode.EISDIR;
import static io.cairn.protocol.wire.ErrorCode.ENOTDIR;
import static io.cairn.protocol.wire.ErrorCode.ENOTEMPTY;

import io.cairn.metadata.access.Caller;
import io.cairn.metadata.access.PathWalk;
import io.cairn.metadata.access.Slot;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tree;
import io.cairn.protocol.wire.Remove;

/** Takes a name away, as unlink(2), rmdir(2) or remove(3) does. */
public final class Removal {
    private final Tree tree;
    private final PathWalk paths;
    private final Caller caller;
    private final TreeEditor editor;

    public Removal(Tree tree, PathWalk paths, Caller caller, TreeEditor editor) {
        this.tree = tree;
        this.paths = paths;
        this.caller = caller;
        this.editor = editor;
    }

    public void remove(Remove request) throws Refusal {
        Slot slot = paths.lastOf(request.getLocation());
        if (!slot.isName()) {
            throw request.getExpect() == Remove.Expect.FILE ? Refusal.of(EISDIR) : refusalFor(slot.kind());
        }
        Inode victim = paths.occupant(slot);
        boolean asDirectory = switch (request.getExpect()) {
            case ANYTHING -> victim.isDirectory();
            case FILE -> false;
            case DIRECTORY -> true;
            case UNRECOGNIZED -> throw Refusal.of(EINVAL, "unknown kind of removal");
        };
        if (!asDirectory && slot.wantsDirectory()) {
            throw Refusal.of(victim.isDirectory() ? EISDIR : ENOTDIR);
        }
        if (slot.directory().attributes().getReadOnly()) {
            ReadOnlySnapshots.requireDeletion(tree, caller, slot.directory(), request.getTree());
        } else {
            check(caller, slot, victim, asDirectory);
        }
        requireEmpty(editor.exact(victim));
        editor.unlink(slot, victim, caller.uid());
    }

    /** What holds for every name that is removed, renamed or replaced. */
    static void check(Caller caller, Slot slot, Inode victim, boolean asDirectory) throws Refusal {
        caller.requireRemove(slot.directory(), victim);
        if (victim.isDirectory() != asDirectory) {
            throw Refusal.of(asDirectory ? ENOTDIR : EISDIR);
        }
    }

    static void requireEmpty(Inode victim) throws Refusal {
        if (victim.stored().getEntries() > 0) {
            throw Refusal.of(ENOTEMPTY);
        }
    }

    private static Refusal refusalFor(Slot.Kind kind) {
        return switch (kind) {
            case ROOT -> Refusal.of(EBUSY, "the root cannot be removed");
            case DOT -> Refusal.of(EINVAL, "'.' cannot be removed");
            case DOT_DOT, NAME -> Refusal.of(ENOTEMPTY);
        };
    }
}
