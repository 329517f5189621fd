package io.cairn.metadata.write;

import static io.cairn.protocol.wire.Claim.CLAIM_NONE;

import io.cairn.consensus.Transaction;
import io.cairn.metadata.capability.Claims;
import io.cairn.metadata.capability.Guard;
import io.cairn.metadata.content.ChoreQueue;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.stored.Abandonment;
import io.cairn.metadata.tree.TreeEditor;
import io.cairn.protocol.layout.Extent;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.FinishRecovery;
import io.cairn.protocol.wire.Range;
import io.cairn.protocol.wire.Recovery;
import java.util.ArrayList;
import java.util.List;

/**
 * Shuts a lost writer out of its file. The file is <em>abandoned</em> as that claim goes. When the others have gone too,
 * the era is raised, and a node pushes it through the objects while it cuts off what was never committed.
 */
public final class Recovering {
    private final Transaction transaction;
    private final Guard guard;
    private final TreeEditor editor;
    private final ChoreQueue chores;
    private final Tree tree;

    public Recovering(Transaction transaction, Guard guard, TreeEditor editor, ChoreQueue chores) {
        this.transaction = transaction;
        this.guard = guard;
        this.editor = editor;
        this.chores = chores;
        this.tree = new Tree(transaction);
    }

    /** Whether the era has been raised, and the file is the node's to cut. */
    static boolean isUnderWay(Inode file) {
        return file.isAbandoned() && file.claims().isEmpty();
    }

    /** Takes away a claim that the session has. It is {@code tainted} if writes under it may be unaccounted for. */
    public Inode dropClaim(Inode inode, long session, boolean tainted) {
        Inode file = inode;
        if (tainted && file.isFile() && !file.isAbandoned()) {
            boolean tail = Claims.held(file, session).getRecoverTail();
            file = file.with(file.stored().toBuilder()
                    .setAbandoned(Abandonment.newBuilder().setRecoverTail(tail)));
            chores.abandoned(transaction, file);
        }
        if (file.isAbandoned() && file.claims().size() == 1) {
            file = raiseEra(file);
        }
        return new Claims(transaction, guard).set(file, session, CLAIM_NONE, false);
    }

    /** The files that are ready to be cut. The claims that hold up the others are recalled. */
    public List<Recovery> offer(int limit) throws Refusal {
        List<Recovery> ready = new ArrayList<>();
        for (long number : chores.offerAbandoned(transaction, limit)) {
            Inode file = tree.referenced(number);
            if (isUnderWay(file)) {
                ready.add(describe(file));
            } else {
                guard.drain(file);
            }
        }
        return ready;
    }

    public void finish(FinishRecovery request) throws Refusal {
        Inode file = tree.find(request.getInode());
        if (file == null || !isUnderWay(file) || file.content().getEra() != request.getEra()) {
            return;
        }
        Content.Builder content = file.content().toBuilder().clearCutAt();
        Attributes.Builder attributes = file.attributes().toBuilder();
        if (file.stored().getAbandoned().getRecoverTail()) {
            grow(attributes, content, request.getSize());
            attributes.setMtime(editor.now()).setCtime(editor.now());
        }
        chores.recovered(transaction, file);
        editor.save(file.with(file.stored().toBuilder().clearAbandoned())
                .with(attributes)
                .with(content));
    }

    /** An unfinished truncate becomes part of the recovery. */
    private Inode raiseEra(Inode file) {
        Content content = file.content();
        if (content.hasCutAt()) {
            chores.truncateFinished(transaction, file);
        }
        chores.abandoned(transaction, file);
        return editor.save(file.with(content.toBuilder().setEra(content.getEra() + 1)));
    }

    private static Recovery describe(Inode file) {
        Content content = file.content();
        long size = file.attributes().getSize();
        return Recovery.newBuilder()
                .setInode(file.number())
                .setContent(content)
                .setSize(content.hasCutAt() ? Math.min(size, content.getCutAt()) : size)
                .setRecoverTail(file.stored().getAbandoned().getRecoverTail())
                .build();
    }

    private static void grow(Attributes.Builder attributes, Content.Builder content, long size) {
        long committed = attributes.getSize();
        if (size > committed) {
            // The writer promised to stay within this extent, so nothing past it was synced.
            Extent tail = Extent.at(content.getLayout(), committed, size - committed);
            List<Range> written = Ranges.plus(content.getWrittenList(), Ranges.of(tail.index(), tail.index() + 1));
            content.clearWritten().addAllWritten(written);
            attributes.setSize(committed + tail.length());
        }
    }
}
