package io.cairn.metadata.tree;

import static io.cairn.protocol.wire.ErrorCode.EEXIST;
import static io.cairn.protocol.wire.ErrorCode.EINVAL;
import static io.cairn.protocol.wire.ErrorCode.EISDIR;

import io.cairn.metadata.access.Caller;
import io.cairn.metadata.access.PathWalk;
import io.cairn.metadata.access.Slot;
import io.cairn.metadata.space.Ledger;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.CreateFile;
import io.cairn.protocol.wire.Layout;
import org.jspecify.annotations.Nullable;

/** Creates a file, empty or with content that is already written. Its inode takes the number of its content. */
public final class FileCreation {
    /** Gives a new file its content. */
    @FunctionalInterface
    public interface ContentSource {
        Content.Builder take(Inode directory) throws Refusal;
    }

    /** Where the file goes, and what is there now. */
    private record Target(Slot slot, @Nullable Inode existing) {}

    private final PathWalk paths;
    private final Caller caller;
    private final CreateFile request;

    public FileCreation(PathWalk paths, Caller caller, CreateFile request) {
        this.paths = paths;
        this.caller = caller;
        this.request = request;
    }

    /** Refuses as {@link #create} would, and changes nothing. */
    public Layout plan(Policies policies, Ledger ledger) throws Refusal {
        Target target = findTarget();
        Inode existing = target.existing();
        if (existing == null) {
            ledger.foreseeFileIn(target.slot().directory().number());
        }
        return existing != null && opensExisting()
                ? existing.content().getLayout()
                : policies.layoutIn(target.slot().directory());
    }

    public Inode create(TreeEditor editor, ContentSource source) throws Refusal {
        Target target = findTarget();
        Slot slot = target.slot();
        Inode existing = target.existing();
        if (existing != null && opensExisting()) {
            return existing;
        }
        Content.Builder content = source.take(slot.directory());
        if (existing != null) {
            editor.unlink(slot, existing, caller.uid());
        }
        Attributes.Builder attributes = caller.newInode(slot.directory(), Attributes.Type.FILE, request.getMode())
                .setSize(request.getContent().getSize());
        Inode file = editor.draft(slot.place(), content.getId(), attributes).with(content);
        return editor.add(slot.directory(), file.with(asRequested(file)));
    }

    /** The owner and times that the file came to have while its client kept it to itself. */
    private Attributes.Builder asRequested(Inode file) throws Refusal {
        Attributes.Builder attributes = file.attributes().toBuilder();
        if (request.hasOwner()) {
            AttributeChange.setOwner(
                    caller,
                    file,
                    request.getOwner().getUid(),
                    request.getOwner().getGid(),
                    attributes);
            attributes.setMode(caller.modeAfterChmod(request.getMode(), attributes.getGid()));
        }
        return attributes
                .setAtime(request.hasAtime() ? request.getAtime() : attributes.getAtime())
                .setMtime(request.hasMtime() ? request.getMtime() : attributes.getMtime())
                .setCtime(request.hasCtime() ? request.getCtime() : attributes.getCtime());
    }

    private boolean opensExisting() {
        return request.getIfExists() == CreateFile.IfExists.OPEN;
    }

    private Target findTarget() throws Refusal {
        if (opensExisting() && request.hasContent()) {
            throw Refusal.of(EINVAL, "written content needs a new file, so it cannot open one that exists");
        }
        Slot slot = paths.lastOf(request.getLocation());
        Target target = switch (request.getIfExists()) {
            case FAIL -> exclusive(slot);
            case OPEN -> opening(slot);
            case REPLACE -> replacing(slot);
            case UNRECOGNIZED -> throw Refusal.of(EINVAL, "unknown choice for a file that exists");
        };
        if (target.existing() == null) {
            caller.requireAdd(target.slot().directory());
        }
        return target;
    }

    private Target exclusive(Slot slot) throws Refusal {
        if (lookUpAsOpenDoes(slot) != null) {
            throw Refusal.of(EEXIST);
        }
        return new Target(slot, null);
    }

    /** A symbolic link to nothing gets its target made. */
    private Target opening(Slot slot) throws Refusal {
        Inode existing = lookUpAsOpenDoes(slot);
        if (existing != null && existing.isSymlink()) {
            return opening(paths.follow(slot, existing));
        }
        if (existing != null) {
            caller.requireAccess(existing.requireFile().requireWritable(), true, true);
        }
        return new Target(slot, existing);
    }

    private @Nullable Inode lookUpAsOpenDoes(Slot slot) throws Refusal {
        if (slot.isName() && slot.wantsDirectory()) {
            throw Refusal.of(EISDIR, "only a directory's name can end in a slash");
        }
        return paths.lookUp(slot);
    }

    private Target replacing(Slot slot) throws Refusal {
        Renaming.requireName(slot);
        Inode existing = paths.lookUp(slot);
        Renaming.requireNoSlash(slot);
        if (existing != null) {
            Removal.check(caller, slot, existing, false);
        }
        return new Target(slot, existing);
    }
}
