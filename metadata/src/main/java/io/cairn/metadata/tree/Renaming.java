package io.cairn.metadata.tree;

import static io.cairn.protocol.wire.ErrorCode.EBUSY;
import static io.cairn.protocol.wire.ErrorCode.EEXIST;
import static io.cairn.protocol.wire.ErrorCode.EINVAL;
import static io.cairn.protocol.wire.ErrorCode.ENOTDIR;
import static io.cairn.protocol.wire.ErrorCode.ENOTEMPTY;

import io.cairn.metadata.access.Caller;
import io.cairn.metadata.access.PathWalk;
import io.cairn.metadata.access.Slot;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tree;
import io.cairn.protocol.wire.Rename;
import org.jspecify.annotations.Nullable;

/** Moves a name. The checks come in the order of renameat2(2)'s, so that the same refusal wins. */
public final class Renaming {
    private final Tree tree;
    private final PathWalk paths;
    private final Caller caller;
    private final TreeEditor editor;

    public Renaming(Tree tree, PathWalk paths, Caller caller, TreeEditor editor) {
        this.tree = tree;
        this.paths = paths;
        this.caller = caller;
        this.editor = editor;
    }

    public void rename(Rename request) throws Refusal {
        Slot from = paths.lastOf(request.getFrom());
        Slot to = paths.lastOf(request.getTo());
        requireName(from);
        if (request.getExchange()) {
            exchange(from, to);
        } else {
            move(from, to, request.getReplace());
        }
    }

    private void exchange(Slot first, Slot second) throws Refusal {
        requireName(second);
        Inode inFirst = paths.occupant(first);
        Inode inSecond = paths.occupant(second);
        if (!inFirst.isDirectory()) {
            requireNoSlash(first);
        }
        if (!inSecond.isDirectory()) {
            requireNoSlash(second);
        }
        if (changesParent(first, second)) {
            requireOutside(second, inFirst);
            requireOutside(first, inSecond);
        }
        if (inFirst.number() != inSecond.number()) {
            caller.requireRemove(first.directory(), inFirst);
            caller.requireRemove(second.directory(), inSecond);
            requireNewParent(first, inFirst, second);
            requireNewParent(second, inSecond, first);
            editor.exchange(first, inFirst, second, inSecond);
        }
    }

    private void move(Slot from, Slot to, boolean replace) throws Refusal {
        if (!to.isName() && !replace) {
            throw Refusal.of(EEXIST);
        }
        requireName(to);
        Inode source = paths.occupant(from);
        Inode victim = paths.lookUp(to);
        if (victim != null && !replace) {
            throw Refusal.of(EEXIST);
        }
        if (changesParent(from, to)) {
            requireNoCycle(from, source, to, victim);
        }
        if (!source.isDirectory()) {
            requireNoSlash(from);
            requireNoSlash(to);
        }
        if (victim != null && victim.number() == source.number()) {
            return;
        }
        requirePermission(from, source, to, victim);
        if (victim != null) {
            Removal.requireEmpty(editor.exact(victim));
            editor.unlink(to, victim, caller.uid());
        }
        editor.move(from, to, source);
    }

    static void requireName(Slot slot) throws Refusal {
        if (!slot.isName()) {
            throw Refusal.of(EBUSY, Refusal.quote(slot.name()) + " cannot be moved or replaced");
        }
    }

    public static void requireNoSlash(Slot slot) throws Refusal {
        if (slot.wantsDirectory()) {
            throw Refusal.of(ENOTDIR, "only a directory's name can end in a slash");
        }
    }

    private void requireOutside(Slot to, Inode source) throws Refusal {
        if (source.isDirectory() && tree.isWithin(to.directory(), source)) {
            throw Refusal.of(EINVAL, "a directory cannot be moved into itself");
        }
    }

    private void requireNoCycle(Slot from, Inode source, Slot to, @Nullable Inode victim) throws Refusal {
        requireOutside(to, source);
        if (victim != null && victim.isDirectory() && tree.isWithin(from.directory(), victim)) {
            throw Refusal.of(ENOTEMPTY);
        }
    }

    private void requirePermission(Slot from, Inode source, Slot to, @Nullable Inode victim) throws Refusal {
        caller.requireRemove(from.directory(), source);
        if (victim == null) {
            caller.requireAdd(to.directory());
        } else {
            Removal.check(caller, to, victim, source.isDirectory());
        }
        requireNewParent(from, source, to);
    }

    private void requireNewParent(Slot from, Inode source, Slot to) throws Refusal {
        if (source.isDirectory() && changesParent(from, to)) {
            caller.requireAccess(source, false, true); // Its '..' changes.
        }
    }

    private static boolean changesParent(Slot from, Slot to) {
        return from.directory().number() != to.directory().number();
    }
}
