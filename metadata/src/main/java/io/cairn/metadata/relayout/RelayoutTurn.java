package io.cairn.metadata.relayout;

import io.cairn.metadata.capability.Need;
import io.cairn.metadata.consult.Questions;
import io.cairn.metadata.relayout.RelayoutFamily.Asker;
import io.cairn.metadata.relayout.RelayoutFamily.Frozen;
import io.cairn.metadata.relayout.RelayoutQueue.Stage;
import io.cairn.metadata.relayout.RelayoutQueue.Task;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.stored.Finding;
import io.cairn.metadata.stored.MoveRecord;
import io.cairn.metadata.stored.Question;
import io.cairn.metadata.stored.RelayoutTask;
import io.cairn.metadata.stored.TaskOf;
import io.cairn.protocol.layout.Layouts;
import io.cairn.protocol.wire.BeginRelayout;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.Layout;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.SharedRun;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The next step of one file's task. In order: a move that is under way, a new shape, freezing what is in the wrong pool,
 * and a move for each of the family's generations that needs one. The task outlasts its moves, even if its file goes.
 */
public final class RelayoutTurn {
    private final RelayoutSite site;
    private final BeginRelayout request;
    private final RelayoutQueue queue;
    private final RelayoutMoves moves;
    private final long inode;
    private final RelayoutTask.Builder task;

    public RelayoutTurn(RelayoutSite site, BeginRelayout request, Task task) {
        this.site = site;
        this.request = request;
        this.queue = new RelayoutQueue(site.transaction());
        this.moves = new RelayoutMoves(site, task.stored().getContent());
        this.inode = task.inode();
        this.task = task.stored().toBuilder().clearFailure();
    }

    /** The layout that the file should be copied into as new content. Null if there is none. */
    public static @Nullable Layout shapeDue(RelayoutSite site, Inode file) throws Refusal {
        Layout wanted = site.search().wantedBy(file);
        return wanted == null
                        || Layouts.haveSameShape(wanted, file.content().getLayout())
                        || site.references().isShared(file.content())
                ? null
                : wanted;
    }

    public MetadataReply.Builder take() throws Refusal {
        MoveRecord move = moves.current();
        if (move != null && move.getOwner() != inode && isAtWork(move.getOwner())) {
            return MetadataReply.newBuilder();
        }
        MetadataReply.Builder more = move == null ? null : goOn(move);
        if (more != null) {
            return atWork(more);
        }
        Inode file = site.tree().find(inode);
        Layout shape = file == null || request.getTooBusy() ? null : shapeDue(site, file);
        if (file != null && shape != null) {
            return reshape(file, shape);
        }
        Layout wanted = file == null ? null : site.search().wantedBy(file);
        if (file != null && wanted != null) {
            file = freeze(file, wanted);
        }
        Asker asker = asker();
        RelayoutFamily family = RelayoutFamily.of(site, task.getContent(), asker);
        Frozen first = family.misplaced(asker);
        if (first != null) {
            return atWork(toCopy(first, moves.start(inode, first, first.wantedPool(asker))));
        }
        finish(file, wanted, family);
        return MetadataReply.newBuilder();
    }

    /** Null if the move has ended. */
    private MetadataReply.@Nullable Builder goOn(MoveRecord found) throws Refusal {
        SharedRun copy = found.getTo().getShared(0);
        MoveRecord move = found.toBuilder()
                .setOwner(inode)
                .setCopied(found.getCopied() || request.getCopied() == copy.getGeneration())
                .build();
        if (!move.equals(found)) {
            moves.save(move.toBuilder());
        }
        // Another shard can only swap a file once this is committed.
        if (move.getCopied() && !found.getCopied() && !site.span().isAlone()) {
            return MetadataReply.newBuilder().setGoesOn(true);
        }
        if (move.getCopied()) {
            return moves.swapNext(move) ? null : MetadataReply.newBuilder().setGoesOn(true);
        }
        Asker asker = asker();
        Frozen frozen = RelayoutFamily.of(site, task.getContent(), asker)
                .boundFor(site, move.getFrom().getShared(0).getGeneration(), copy.getPool(), asker);
        if (frozen != null) {
            return toCopy(frozen, move);
        }
        moves.end(move);
        return null;
    }

    /** Every try copies the same bytes, but leaves out the objects that no file shows any more. */
    private static MetadataReply.Builder toCopy(Frozen frozen, MoveRecord move) {
        return MetadataReply.newBuilder()
                .setContent(move.getFrom().toBuilder()
                        .clearWritten()
                        .addAllWritten(frozen.content().getWrittenList()))
                .setMovingTo(move.getTo());
    }

    private MetadataReply.Builder reshape(Inode file, Layout layout) throws Refusal {
        if (request.getHold()) {
            site.guard().hold(file);
        }
        return file.fullReply().setLayout(layout).setBeingWritten(!file.claims().isEmpty() || file.isAbandoned());
    }

    /** From here on the file writes to the wanted pool. */
    private Inode freeze(Inode file, Layout wanted) throws Refusal {
        Content content = file.content();
        Layout layout = content.getLayout().toBuilder()
                .setPool(wanted.getPool())
                .setCode(wanted.getCode())
                .build();
        boolean ready = RelayoutRules.isQuiet(file, site.editor().now())
                || (!task.getPatient() && file.claims().isEmpty());
        if (wanted.getPool() != content.getLayout().getPool() || (ready && RelayoutRules.hasDataToCode(file, wanted))) {
            site.guard().require(Need.EXCLUDE, file);
            site.guard().requireDrained(content.hasCutAt() ? List.of(file) : List.of());
            content = site.references()
                    .freeze(
                            inode,
                            content,
                            file.attributes().getSize(),
                            site.ids().next(site.transaction()));
            task.setPatient(true);
        } else if (layout.equals(content.getLayout())) {
            return file;
        }
        return site.editor().save(file.with(content.toBuilder().setLayout(layout)));
    }

    private void finish(@Nullable Inode file, @Nullable Layout wanted, RelayoutFamily family) throws Refusal {
        Task stored = Objects.requireNonNull(queue.find(inode));
        if (file == null || wanted == null) {
            queue.remove(stored);
        } else if (family.isTooLarge()) {
            queue.put(
                    inode, Stage.ASIDE, task.setFailure("a file has over " + RelayoutFamily.MAX_FILES + " snapshots"));
        } else if (shapeDue(site, file) != null) {
            queue.put(inode, Stage.ASIDE, task.setFailure("a file is written faster than it can be cut anew"));
        } else if (family.overrules(new Asker(file, wanted))
                || !Layouts.haveSameShape(wanted, file.content().getLayout())) {
            queue.put(inode, Stage.ASIDE, task);
        } else {
            queue.finish(stored);
            site.search().written(List.of(file));
        }
    }

    private MetadataReply.Builder atWork(MetadataReply.Builder reply) {
        queue.put(inode, Stage.COPY, task);
        return reply;
    }

    private boolean isAtWork(long other) {
        TaskOf theirs = TaskOf.newBuilder()
                .setInode(other)
                .setContent(task.getContent())
                .build();
        SpanningTransaction span = site.span();
        return span.isAlone()
                ? queue.isAtWork(theirs)
                : Questions.askAll(span, Question.newBuilder().setAtWork(theirs)).stream()
                        .anyMatch(Finding::getYes);
    }

    /** Null if the file has been deleted. */
    private @Nullable Asker asker() throws Refusal {
        Inode file = site.tree().find(inode);
        Layout wanted = file == null ? null : site.search().wantedBy(file);
        return file == null || wanted == null ? null : new Asker(file, wanted);
    }
}
