package io.cairn.metadata.tree;

import static io.cairn.protocol.wire.ErrorCode.EEXIST;
import static io.cairn.protocol.wire.ErrorCode.EINVAL;
import static io.cairn.protocol.wire.ErrorCode.EIO;
import static io.cairn.protocol.wire.ErrorCode.ENOENT;
import static io.cairn.protocol.wire.ErrorCode.EPERM;

import com.google.protobuf.ByteString;
import io.cairn.metadata.access.Caller;
import io.cairn.metadata.access.Modes;
import io.cairn.metadata.access.PathWalk;
import io.cairn.metadata.access.Slot;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Location;
import io.cairn.protocol.wire.MakeDirectory;
import io.cairn.protocol.wire.MakeLink;
import io.cairn.protocol.wire.MakeSpecial;
import io.cairn.protocol.wire.MakeSymlink;
import java.util.function.LongSupplier;

/** Makes directories, special files and links: the names that must not exist yet. */
public final class Linking {
    private final PathWalk paths;
    private final Caller caller;
    private final TreeEditor editor;
    private final LongSupplier numbers;

    public Linking(PathWalk paths, Caller caller, TreeEditor editor, LongSupplier numbers) {
        this.paths = paths;
        this.caller = caller;
        this.editor = editor;
        this.numbers = numbers;
    }

    public Inode makeDirectory(MakeDirectory request) throws Refusal {
        int mode = request.getMode();
        if (!request.getParents()) {
            Slot slot = paths.towards(request.getLocation());
            requireVacant(slot);
            return addDirectory(slot, mode);
        }
        Slot last = paths.towards(request.getLocation(), slot -> ensureParent(slot, mode));
        if (paths.lookUp(last) == null) {
            return addDirectory(last, mode);
        }
        try {
            return paths.enter(last);
        } catch (Refusal refusal) {
            throw refusal.code() == EIO ? refusal : Refusal.of(EEXIST, "it is not a directory");
        }
    }

    public Inode makeSymlink(MakeSymlink request) throws Refusal {
        ByteString target = request.getTarget();
        PathWalk.checkPath(target);
        Slot slot = slotForLink(request.getLocation());
        Attributes.Builder attributes = caller.newInode(slot.directory(), Attributes.Type.SYMLINK, Modes.PERMISSIONS);
        return add(slot, attributes.setTarget(target).setSize(target.size()));
    }

    public Inode makeSpecial(MakeSpecial request) throws Refusal {
        boolean isDevice = switch (request.getType()) {
            case CHARACTER_DEVICE, BLOCK_DEVICE -> true;
            case FIFO, SOCKET -> false;
            case FILE, DIRECTORY, SYMLINK, UNRECOGNIZED ->
                throw Refusal.of(EINVAL, "a special file is a pipe, a socket or a device");
        };
        Slot slot = slotForLink(request.getLocation());
        Attributes.Builder attributes = caller.newInode(slot.directory(), request.getType(), request.getMode());
        if (isDevice) {
            caller.requireAdd(slot.directory());
            caller.requireRoot();
            attributes.setDevice(request.getDevice());
        }
        return add(slot, attributes);
    }

    public Inode makeLink(MakeLink request) throws Refusal {
        Inode existing = paths.find(request.getExisting(), false);
        Slot slot = slotForLink(request.getLocation());
        caller.requireLinkTo(existing);
        caller.requireAdd(slot.directory());
        if (existing.isDirectory()) {
            throw Refusal.of(EPERM, "a directory cannot have hard links");
        }
        if (existing.place().isOrphan()) {
            throw Refusal.of(ENOENT, "the file has been deleted");
        }
        return editor.link(slot, existing);
    }

    private Inode ensureParent(Slot slot, int mode) throws Refusal {
        if (paths.lookUp(slot) == null) {
            return addDirectory(slot, mode | Modes.OWNER_WRITE_SEARCH);
        }
        try {
            return paths.enter(slot);
        } catch (Refusal refusal) {
            throw refusal.code() == ENOENT
                    ? Refusal.of(EEXIST, Refusal.quote(slot.name()) + " is a symbolic link to nothing")
                    : refusal;
        }
    }

    private Slot slotForLink(Location location) throws Refusal {
        Slot slot = paths.lastOf(location);
        requireVacant(slot);
        if (slot.wantsDirectory()) {
            throw Refusal.of(ENOENT, "only a directory's name can end in a slash");
        }
        return slot;
    }

    private void requireVacant(Slot slot) throws Refusal {
        if (paths.lookUp(slot) != null) {
            throw Refusal.of(EEXIST);
        }
    }

    private Inode addDirectory(Slot slot, int mode) throws Refusal {
        return add(slot, caller.newInode(slot.directory(), Attributes.Type.DIRECTORY, mode));
    }

    private Inode add(Slot slot, Attributes.Builder attributes) throws Refusal {
        caller.requireAdd(slot.directory());
        return editor.add(slot.directory(), editor.draft(slot.place(), numbers.getAsLong(), attributes));
    }
}
