package io.cairn.metadata.write;

import io.cairn.consensus.Transaction;
import io.cairn.metadata.access.Caller;
import io.cairn.metadata.access.PathWalk;
import io.cairn.metadata.capability.Guard;
import io.cairn.metadata.capability.Need;
import io.cairn.metadata.content.ChoreQueue;
import io.cairn.metadata.content.Contents;
import io.cairn.metadata.snapshot.Cuts;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.tree.TreeEditor;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.wire.BeginTruncate;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.FinishTruncate;
import io.cairn.protocol.wire.Location;
import io.cairn.protocol.wire.Range;

/** A truncate is an intent that is stored first, and then applied to the objects by whoever gets there. */
public final class Truncation {
    private final Transaction transaction;
    private final Tree tree;
    private final Guard guard;
    private final TreeEditor editor;
    private final ChoreQueue chores;
    private final Writing writing;

    public Truncation(Transaction transaction, Guard guard, TreeEditor editor, ChoreQueue chores, Writing writing) {
        this.transaction = transaction;
        this.tree = new Tree(transaction);
        this.guard = guard;
        this.editor = editor;
        this.chores = chores;
        this.writing = writing;
    }

    public Inode begin(PathWalk paths, Caller caller, Cuts cuts, long session, BeginTruncate request) throws Refusal {
        long size = request.getSize();
        Contents.checkNotNegative(size); // As truncate(2) does, before it looks at the path.
        Inode file = find(paths, caller, request.getLocation());
        Contents.checkSize(size);
        cuts.requireUnpaused(transaction, guard, file, session);
        guard.require(Need.EXCLUDE, file);
        Content content = file.content();
        if (size >= file.attributes().getSize()) {
            // Only a claim or an abandoned file has bytes past the size, and the need has ruled out others'.
            return writing.modify(file, size, editor.now(), content.toBuilder(), content.getWrittenList());
        }
        Content.Builder changed = chores.references(transaction).truncate(content, size).toBuilder()
                .setEra(content.getEra() + 1);
        if (content.getGrantedCount() > 0) {
            changed.setCutAt(content.hasCutAt() ? Math.min(size, content.getCutAt()) : size);
            chores.truncateBegun(transaction, file);
        }
        Range pastEnd = Ranges.of(Contents.below(content.getLayout(), size).getEnd(), Long.MAX_VALUE);
        return writing.modify(file, size, editor.now(), changed, Ranges.minus(content.getWrittenList(), pastEnd));
    }

    /** Leaves the times alone, since they may have been set since the truncate began. */
    public void finish(FinishTruncate request) throws Refusal {
        if (tree.find(request.getInode()) == null) {
            return;
        }
        Inode file = writing.writable(request.getInode());
        Content content = file.content();
        if (content.hasCutAt() && content.getEra() == request.getEra() && !Recovering.isUnderWay(file)) {
            editor.save(file.with(content.toBuilder().clearCutAt()));
            chores.truncateFinished(transaction, file);
        }
    }

    private Inode find(PathWalk paths, Caller caller, Location location) throws Refusal {
        if (location.getPath().isEmpty()) {
            return writing.writable(location.getBase());
        }
        Inode file = paths.find(location, true).requireFile().requireWritable();
        caller.requireAccess(file, false, true);
        return file;
    }
}
