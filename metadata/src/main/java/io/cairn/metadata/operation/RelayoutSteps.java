package io.cairn.metadata.operation;

import static io.cairn.protocol.wire.ErrorCode.EAGAIN;

import io.cairn.consensus.Key;
import io.cairn.metadata.capability.Need;
import io.cairn.metadata.consult.Questions;
import io.cairn.metadata.move.PinProgress;
import io.cairn.metadata.relayout.RelayoutMoves;
import io.cairn.metadata.relayout.RelayoutPost;
import io.cairn.metadata.relayout.RelayoutQueue;
import io.cairn.metadata.relayout.RelayoutQueue.Stage;
import io.cairn.metadata.relayout.RelayoutQueue.Task;
import io.cairn.metadata.relayout.RelayoutTurn;
import io.cairn.metadata.scope.Scope;
import io.cairn.metadata.snapshot.Families;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.stored.Finding;
import io.cairn.metadata.stored.MoveRecord;
import io.cairn.metadata.stored.Question;
import io.cairn.protocol.wire.BeginRelayout;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.FailRelayout;
import io.cairn.protocol.wire.FindRelayouts;
import io.cairn.protocol.wire.Location;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.RelayoutCounts;
import io.cairn.protocol.wire.SwapContent;
import io.cairn.protocol.wire.WrittenContent;

/** What nodes, and those who wait for them, ask about re-layout. */
public final class RelayoutSteps {
    private static final int MAX_REASON = 512;

    private RelayoutSteps() {}

    static MetadataReply.Builder progress(Scope scope, Location location) throws Refusal {
        return MetadataReply.newBuilder()
                .setRelayout(progress(scope, scope.paths().find(location, true)));
    }

    /** This shard's part of the progress at an inode. */
    public static RelayoutCounts ownProgress(Scope scope, long number) throws Refusal {
        Inode inode = scope.tree().find(number);
        return inode == null ? RelayoutCounts.getDefaultInstance() : progressHere(scope, inode);
    }

    static MetadataReply.Builder find(Scope scope, FindRelayouts request) throws Refusal {
        return MetadataReply.newBuilder()
                .setRelayoutOffer(
                        scope.relayouts().offer(request, scope.editor().now()));
    }

    static void hurry(Scope scope, Location location) throws Refusal {
        Inode inode = scope.paths().find(location, true);
        scope.caller().requireOwner(inode);
        if (progress(scope, inode).getWaiting() > 0) {
            scope.relayouts().hurry(inode);
        }
    }

    static MetadataReply.Builder begin(Scope scope, BeginRelayout request) throws Refusal {
        if (!request.getHold()) {
            scope.guard().letGo(request.getInode());
        }
        RelayoutQueue queue = new RelayoutQueue(scope.transaction());
        Task task = queue.find(request.getInode());
        RelayoutPost post = new RelayoutPost(scope.span(), scope.books().mail());
        MetadataReply.Builder reply = MetadataReply.newBuilder();
        if (task != null && task.stored().getContent() == 0) {
            queue.put(task.inode(), Stage.SEARCH, task.stored().toBuilder().clearFailure());
        } else if (task != null && post.isForeign(task.inode())) {
            queue.remove(task);
            post.send(task.inode(), Stage.COPY, task.stored().toBuilder());
        } else if (task != null) {
            reply = new RelayoutTurn(scope.relayoutSite(), request, task).take();
        }
        if (reply.hasLayout() && !scope.guard().isBlocked()) {
            takeOver(scope);
        }
        return reply;
    }

    /**
     * Every write is made under a claim, and raises the version before that claim goes. So a file that has no claim and the
     * same version at both ends of a copy was not written in between.
     */
    static void swap(Scope scope, SwapContent request) throws Refusal {
        scope.guard().letGo(request.getInode());
        RelayoutQueue queue = new RelayoutQueue(scope.transaction());
        Task task = queue.find(request.getInode());
        Inode file = scope.tree().find(request.getInode());
        WrittenContent copy = request.getContent();
        if (task == null
                || file == null
                || !scope.span().isHere(file)
                || file.attributes().getVersion() != request.getVersion()
                || file.attributes().getSize() != copy.getSize()
                || file.content().hasCutAt()
                // The task goes over to the new content, and nobody would end a move of the old.
                || new RelayoutMoves(scope.relayoutSite(), file.content().getId()).current() != null
                || !copy.getLayout().equals(RelayoutTurn.shapeDue(scope.relayoutSite(), file))) {
            throw Refusal.of(EAGAIN, "the file has changed since it was copied");
        }
        scope.guard().require(Need.EXCLUDE, file);
        Content.Builder content = scope.books().reservations().attach(scope.transaction(), scope.session(), copy);
        // The era tells a reader that misses an old object to look again.
        content.setEra(file.content().getEra() + 1);
        scope.editor().save(file.with(content));
        scope.references().release(file.number(), file.content());
        scope.references().register(file.number(), content.build());
        new Families(scope.transaction()).join(file.number(), content.build());
        queue.put(file.number(), Stage.COPY, task.stored().toBuilder().setContent(copy.getId()));
    }

    /** What was copied so far is purged, since it may be what has filled the disks. */
    static void fail(Scope scope, FailRelayout request) throws Refusal {
        RelayoutQueue queue = new RelayoutQueue(scope.transaction());
        Task task = queue.find(request.getInode());
        if (task == null) {
            return;
        }
        RelayoutMoves moves =
                new RelayoutMoves(scope.relayoutSite(), task.stored().getContent());
        MoveRecord move = moves.current();
        if (move != null && move.getOwner() == task.inode() && !move.getCopied()) {
            moves.end(move);
        }
        String reason = request.getReason();
        queue.put(
                task.inode(),
                Stage.ASIDE,
                task.stored().toBuilder().setFailure(reason.substring(0, Math.min(reason.length(), MAX_REASON))));
    }

    /** A task may pass from a shard that is yet to be asked to one that has been, so only two rounds can show the end. */
    private static RelayoutCounts progress(Scope scope, Inode inode) throws Refusal {
        if (scope.span().isAlone()) {
            return progressHere(scope, inode);
        }
        RelayoutCounts sum = gather(scope, inode, 0);
        return RelayoutQueue.isRunning(sum) ? sum : gather(scope, inode, 1);
    }

    private static RelayoutCounts progressHere(Scope scope, Inode inode) throws Refusal {
        RelayoutCounts.Builder counts = scope.relayouts().progress(inode).toBuilder();
        return counts.setDirectories(counts.getDirectories() + PinProgress.left(MoveSteps.siteOf(scope), inode))
                .build();
    }

    private static RelayoutCounts gather(Scope scope, Inode inode, int round) {
        return Questions.askAll(
                        scope.span(), Question.newBuilder().setRound(round).setProgress(inode.number()))
                .stream()
                .map(Finding::getRelayout)
                .reduce(RelayoutCounts.getDefaultInstance(), (a, b) -> RelayoutQueue.plus(a, b, 1));
    }

    /** It changes the leader's memory, so nothing that could drop the try may follow it. */
    private static void takeOver(Scope scope) {
        Long previous = scope.transaction().get(Tables.RELAYOUT_SESSION, Key.EMPTY);
        if (previous == null || previous != scope.session()) {
            scope.transaction().put(Tables.RELAYOUT_SESSION, Key.EMPTY, scope.session());
            if (previous != null) {
                scope.books().sessions().end(scope.transaction(), previous);
            }
        }
    }
}
