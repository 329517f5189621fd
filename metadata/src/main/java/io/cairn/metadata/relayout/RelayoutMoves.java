package io.cairn.metadata.relayout;

import io.cairn.consensus.Key;
import io.cairn.metadata.capability.Need;
import io.cairn.metadata.consult.Questions;
import io.cairn.metadata.snapshot.Clearance;
import io.cairn.metadata.snapshot.Families;
import io.cairn.metadata.snapshot.References;
import io.cairn.metadata.span.SpanningTransaction;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.MoveRecord;
import io.cairn.metadata.stored.Question;
import io.cairn.protocol.layout.Generations;
import io.cairn.protocol.wire.Content;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Moves a frozen generation to another pool, one at a time for each family. The copy is a new generation, which the move
 * holds while a node fills it. Then each file that shows the old one is given the new, and the last one's going purges
 * the old.
 */
public final class RelayoutMoves {
    private static final int FILES_PASSED_AT_ONCE = 64;

    private final RelayoutSite site;
    private final References references;
    private final long content;

    public RelayoutMoves(RelayoutSite site, long content) {
        this.site = site;
        this.references = site.references();
        this.content = content;
    }

    public @Nullable MoveRecord current() {
        return site.transaction().get(Tables.MOVES, Key.of(content));
    }

    MoveRecord start(long owner, RelayoutFamily.Frozen frozen, int pool) {
        Content from = frozen.content();
        long generation = site.ids().next(site.transaction());
        Content.Builder to = from.toBuilder();
        to.getSharedBuilderList()
                .forEach(run -> run.setGeneration(generation).setPool(pool).setCopiedSize(run.getSize()));
        references.hold(to.build());
        return save(
                MoveRecord.newBuilder().setOwner(owner).setFrom(from).setTo(to).setAfter(frozen.lowestFile() - 1));
    }

    MoveRecord save(MoveRecord.Builder move) {
        site.transaction().put(Tables.MOVES, Key.of(content), move.build());
        return move.build();
    }

    /** Purges what no file shows of the copy. */
    public void end(MoveRecord move) {
        site.transaction().delete(Tables.MOVES, Key.of(content));
        references.letGo(move.getTo());
    }

    /**
     * Gives the copy to one more file, so that no file's writers wait for the recalls of another. Returns whether the
     * move has ended.
     */
    boolean swapNext(MoveRecord move) throws Refusal {
        return swapNext(move, true);
    }

    /** For the shard that has the move's task, since only a file's own shard recalls what is held of it. */
    public void swapOwn() throws Refusal {
        MoveRecord move = current();
        if (move != null && move.getCopied()) {
            swapNext(move, false);
        }
    }

    private boolean swapNext(MoveRecord move, boolean mayAsk) throws Refusal {
        long old = move.getFrom().getShared(0).getGeneration();
        SpanningTransaction span = site.span();
        List<Inode> files =
                new Families(site.transaction()).after(span, content, move.getAfter(), FILES_PASSED_AT_ONCE);
        Inode file = files.stream()
                .filter(member -> member.content().getSharedList().stream().anyMatch(run -> run.getGeneration() == old))
                .findFirst()
                .orElse(null);
        if (file == null) {
            return passOver(move, files, isShown(old));
        }
        if (!span.isHere(file)) {
            if (mayAsk) {
                Questions.ask(
                        span,
                        span.shardOfInode(file.number()),
                        Question.newBuilder().setSwap(content));
            }
            return false;
        }
        if (site.copies().isSpread()) {
            Clearance.afresh(span, site.copies().watchlist(), 0).requireInode(file.number());
        }
        site.guard().require(Need.EXCLUDE, file);
        Content swapped = references.replace(file.content(), old, move.getTo().getShared(0));
        boolean ends = !isShown(old);
        if (ends) {
            end(move);
        } else {
            save(move.toBuilder().setAfter(file.number()).setShown(true));
        }
        if (ends && !move.getShown() && isAllOf(swapped, move.getTo())) {
            swapped = references.thaw(file.number(), swapped);
        }
        site.editor().save(file.with(swapped.toBuilder()));
        return ends;
    }

    /** A snapshot that another shard has taken meanwhile may have a lower number, so the files are gone through twice. */
    private boolean passOver(MoveRecord move, List<Inode> files, boolean isShown) {
        if (isShown && files.size() == FILES_PASSED_AT_ONCE) {
            save(move.toBuilder().setAfter(files.getLast().number()));
        } else if (isShown && !move.getWrapped()) {
            save(move.toBuilder().clearAfter().setWrapped(true));
        } else {
            end(move);
            return true;
        }
        return false;
    }

    private boolean isShown(long generation) {
        return site.transaction().get(Tables.LAYERS, Key.of(Generations.layer(content, generation))) != null;
    }

    /** Whether a file could write the copy as it is, with no byte of it hidden and no object being purged. */
    private static boolean isAllOf(Content file, Content copy) {
        return file.getGrantedCount() == 0
                && file.getSharedList().equals(copy.getSharedList())
                && file.getLayout().getPool() == copy.getShared(0).getPool();
    }
}
