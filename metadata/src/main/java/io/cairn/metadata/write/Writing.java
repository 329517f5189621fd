package io.cairn.metadata.write;

import static io.cairn.protocol.wire.Claim.CLAIM_BUFFER;
import static io.cairn.protocol.wire.Claim.CLAIM_NONE;
import static io.cairn.protocol.wire.ErrorCode.EBADF;
import static io.cairn.protocol.wire.ErrorCode.EFBIG;
import static io.cairn.protocol.wire.ErrorCode.EINVAL;
import static io.cairn.protocol.wire.ErrorCode.STALE_ERA;

import io.cairn.metadata.access.Caller;
import io.cairn.metadata.access.Reach;
import io.cairn.metadata.capability.Claims;
import io.cairn.metadata.capability.Guard;
import io.cairn.metadata.capability.Need;
import io.cairn.metadata.content.Contents;
import io.cairn.metadata.snapshot.References;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.tree.TreeEditor;
import io.cairn.metadata.tree.Xattrs;
import io.cairn.protocol.layout.Extent;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.wire.AcceptLoss;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.CommitWrites;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.Range;
import io.cairn.protocol.wire.Unshare;
import java.util.List;

/** Records which of a file's objects may exist, and which must. */
public final class Writing {
    private final Tree tree;
    private final Reach reach;
    private final Caller caller;
    private final long session;
    private final Guard guard;
    private final TreeEditor editor;
    private final References references;

    public Writing(Tree tree, Reach reach, long session, Guard guard, TreeEditor editor, References references) {
        this.tree = tree;
        this.reach = reach;
        this.caller = reach.caller();
        this.session = session;
        this.guard = guard;
        this.editor = editor;
        this.references = references;
    }

    public Inode grant(long number, Range objects) throws Refusal {
        return grant(claimed(number), objects);
    }

    /** Grants the object that holds a position of the file. */
    Inode grantAt(Inode file, long position) throws Refusal {
        long index = Extent.at(file.content().getLayout(), position, 0).index();
        return grant(file, Ranges.of(index, index + 1));
    }

    Inode commit(CommitWrites request) throws Refusal {
        Inode file = claimed(request.getInode());
        Content content = file.content();
        Contents.checkSize(request.getSize());
        requireEra(content, request.getEra());
        long size = Math.max(file.attributes().getSize(), request.getSize());
        long time = request.hasTime() && Claims.of(file, session) == CLAIM_BUFFER ? request.getTime() : editor.now();
        return modify(file, size, time, content.toBuilder(), Contents.written(content, size, request.getWrittenList()));
    }

    /** The bytes stay what they were, so the times do too. */
    public Inode unshare(Unshare request) throws Refusal {
        Inode file = claimed(request.getInode());
        Content content = file.content();
        Range objects = Ranges.of(request.getStart(), request.getEnd());
        Contents.checkRange(objects);
        requireEra(content, request.getEra());
        if (!Ranges.covers(content.getGrantedList(), objects.getStart(), objects.getEnd())) {
            throw Refusal.of(EINVAL, "objects were copied that had not been granted");
        }
        Content unshared = references.unshare(content, objects);
        if (unshared.equals(content)) {
            return file;
        }
        if (unshared.getSharedCount() > Contents.MAX_SHARED_RUNS) {
            throw Refusal.of(EFBIG, "a file has at most " + Contents.MAX_SHARED_RUNS + " runs of shared objects");
        }
        guard.require(Need.UNSHARE, file);
        return editor.save(file.with(unshared.toBuilder()));
    }

    public Inode acceptLoss(AcceptLoss request) throws Refusal {

        Inode file = tree.get(request.getInode()).requireFile();
        Content content = file.content();
        Contents.checkObjects(content.getLayout(), request.getObjectsList());
        guard.require(Need.ACCEPT_LOSS, file);
        List<Range> written = content.getWrittenList();
        for (Range lost : request.getObjectsList()) {
            written = Ranges.minus(written, lost);
            content = references.unshare(content, lost);
        }
        return modify(file, file.attributes().getSize(), editor.now(), content.toBuilder(), written);
    }

    /** A claim is permission enough, or a chmod could cost its holder the writes that it has buffered. */
    public Inode writable(long number) throws Refusal {
        Inode file = tree.get(number);
        if (Claims.of(file, session) == CLAIM_NONE) {
            reach.requireAccess(reach.require(file).requireFile().requireWritable(), false, true);
        }
        return file.requireFile();
    }

    /** Stores a change to the file's bytes, with what follows from one: new times, and no more privileges. */
    Inode modify(Inode file, long size, long time, Content.Builder content, List<Range> written) throws Refusal {
        Attributes.Builder attributes = file.attributes().toBuilder()
                .setSize(size)
                .setMode(caller.modeAfterWrite(file))
                .setMtime(time)
                // A buffered write can be older than a rename or link that was committed before it.
                .setCtime(time < file.attributes().getCtime() ? editor.now() : time);
        Inode changed = file.with(attributes).with(content.clearWritten().addAllWritten(Contents.bounded(written)));
        if (file.attributes().getHasXattrs() && !caller.isRoot()) {
            changed = editor.withXattrs(changed, Xattrs.withoutPrivileges(tree.xattrs(file)));
        }
        return editor.save(changed);
    }

    private static void requireEra(Content content, long era) throws Refusal {
        if (era != content.getEra() || content.hasCutAt()) {
            throw new Refusal(STALE_ERA, "the file was truncated while it was being written");
        }
    }

    private Inode claimed(long number) throws Refusal {
        Inode file = writable(number);
        if (Claims.of(file, session) == CLAIM_NONE) {
            throw Refusal.of(EBADF, "the client has no claim on the file");
        }
        return file;
    }

    private Inode grant(Inode file, Range objects) throws Refusal {
        Content content = file.content();
        List<Range> granted = Contents.grant(content.getLayout(), content.getGrantedList(), objects);
        if (granted.equals(content.getGrantedList())) {
            return file;
        }
        Content.Builder extended = content.toBuilder().clearGranted().addAllGranted(granted);
        if (content.getGrantedCount() == 0) {
            references.register(file.number(), extended.build());
        }
        return editor.save(file.with(extended));
    }
}
