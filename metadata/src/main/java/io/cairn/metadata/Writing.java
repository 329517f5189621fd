package io.cairn.metadata;

import static io.cairn.protocol.wire.ErrorCode.STALE_ERA;

import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tree;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.wire.AcceptLoss;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.CommitWrites;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.Range;
import java.util.List;

/** Records which of a file's objects may exist, and which must. */
final class Writing {
    private final Tree tree;
    private final Caller caller;
    private final TreeEditor editor;

    Writing(Tree tree, Caller caller, TreeEditor editor) {
        this.tree = tree;
        this.caller = caller;
        this.editor = editor;
    }

    Inode grant(long number, Range objects) throws Refusal {
        Inode file = writable(number);
        Content content = file.content();
        List<Range> granted = Contents.grant(content.getLayout(), content.getGrantedList(), objects);
        return editor.save(file.with(content.toBuilder().clearGranted().addAllGranted(granted)));
    }

    Inode commit(CommitWrites request) throws Refusal {
        Inode file = writable(request.getInode());
        Content content = file.content();
        Contents.checkSize(request.getSize());

        if (request.getEra() != content.getEra() || content.hasCutAt()) {
            throw new Refusal(STALE_ERA, "the file was truncated while it was being written");
        }
        long size = Math.max(file.attributes().getSize(), request.getSize());
        return modify(file, size, content.toBuilder(), Contents.written(content, size, request.getWrittenList()));
    }

    Inode acceptLoss(AcceptLoss request) throws Refusal {
        caller.requireAdministrator();
        Inode file = writable(request.getInode());
        Content content = file.content();
        Contents.checkObjects(content.getLayout(), request.getObjectsList());
        List<Range> written = content.getWrittenList();
        for (Range lost : request.getObjectsList()) {
            written = Ranges.minus(written, lost);
        }
        return modify(file, file.attributes().getSize(), content.toBuilder(), written);
    }

    Inode writable(long number) throws Refusal {
        Inode file = tree.get(number).requireFile();
        caller.requireAccessWhileOpen(file, false, true);
        return file;
    }

    /** Stores a change to the file's bytes, with what follows from one: new times, and no more setuid. */
    Inode modify(Inode file, long size, Content.Builder content, List<Range> written) throws Refusal {
        Attributes.Builder attributes = file.attributes().toBuilder()
                .setSize(size)
                .setMode(caller.modeAfterWrite(file))
                .setMtime(editor.now())
                .setCtime(editor.now());
        Inode changed = file.with(attributes).with(content.clearWritten().addAllWritten(Contents.bounded(written)));
        if (file.attributes().getHasXattrs() && !caller.isRoot()) {
            changed = editor.withXattrs(changed, Xattrs.withoutPrivileges(tree.xattrs(file)));
        }
        return editor.save(changed);
    }
}
