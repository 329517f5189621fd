package io.cairn.metadata;

import static io.cairn.protocol.wire.ErrorCode.EAGAIN;

import io.cairn.consensus.Key;
import io.cairn.metadata.RelayoutQueue.Stage;
import io.cairn.metadata.RelayoutQueue.Task;
import io.cairn.metadata.capability.Need;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.protocol.wire.BeginRelayout;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.FailRelayout;
import io.cairn.protocol.wire.FindRelayouts;
import io.cairn.protocol.wire.Layout;
import io.cairn.protocol.wire.Location;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.SwapContent;
import io.cairn.protocol.wire.WrittenContent;
import org.jspecify.annotations.Nullable;

/**
 * Lets a node copy a file, and swaps the copy in. Every write is made under a claim, and raises the version before that
 * claim goes. So a file that has no claim and the same version at both ends was not written in between.
 */
final class RelayoutSteps {
    private static final int MAX_REASON = 512;

    private RelayoutSteps() {}

    static MetadataReply.Builder progress(Scope scope, Location location) throws Refusal {
        return MetadataReply.newBuilder()
                .setRelayout(scope.relayouts().progress(scope.paths().find(location, true)));
    }

    static MetadataReply.Builder find(Scope scope, FindRelayouts request) throws Refusal {
        scope.caller().requireNode();
        return MetadataReply.newBuilder().setRelayoutOffer(scope.relayouts().offer(request));
    }

    static MetadataReply.Builder begin(Scope scope, BeginRelayout request) throws Refusal {
        scope.caller().requireNode();
        MetadataReply.Builder reply = MetadataReply.newBuilder();
        Due due = review(scope, request.getInode());
        if (due != null) {
            Inode file = due.file();
            if (request.getHold()) {
                scope.guard().hold(file);
            }
            reply = file.fullReply().setLayout(due.layout()).setBeingWritten(isBeingWritten(file));
        }
        takeOver(scope);
        return reply;
    }

    static void swap(Scope scope, SwapContent request) throws Refusal {
        scope.caller().requireNode();
        scope.guard().letGo(request.getInode());
        Due due = review(scope, request.getInode());
        WrittenContent copy = request.getContent();
        if (due == null || !due.isMetBy(request)) {
            throw Refusal.of(EAGAIN, "the file has changed since it was copied");
        }
        Inode file = due.file();
        scope.guard().require(Need.EXCLUDE, file);
        Content.Builder content = scope.books().reservations().attach(scope.transaction(), scope.session(), copy);
        // The era tells a reader that misses an old object to look again.
        content.setEra(file.content().getEra() + 1);
        scope.editor().save(file.with(content));
        scope.references().release(file.number(), file.content());
        scope.references().register(file.number(), content.build());
        new RelayoutQueue(scope.transaction()).finish(due.task());
    }

    static void fail(Scope scope, FailRelayout request) throws Refusal {
        scope.caller().requireNode();
        Due due = review(scope, request.getInode());
        if (due != null) {
            String reason = request.getReason();
            new RelayoutQueue(scope.transaction())
                    .put(
                            request.getInode(),
                            Stage.ASIDE,
                            due.task().stored().toBuilder()
                                    .setFailure(reason.substring(0, Math.min(reason.length(), MAX_REASON))));
        }
    }

    private record Due(Task task, Inode file, Layout layout) {
        boolean isMetBy(SwapContent swap) {
            return file.attributes().getVersion() == swap.getVersion()
                    && file.attributes().getSize() == swap.getContent().getSize()
                    && layout.equals(swap.getContent().getLayout())
                    && !file.content().hasCutAt();
        }
    }

    /** Null unless the inode is to be copied now. Its task is then dropped, set aside or searched again. */
    private static @Nullable Due review(Scope scope, long inode) throws Refusal {
        RelayoutQueue queue = new RelayoutQueue(scope.transaction());
        Task task = queue.find(inode);
        if (task == null) {
            return null;
        }
        Inode file = scope.tree().find(inode);
        if (file != null && file.isDirectory()) {
            queue.put(inode, Stage.SEARCH, task.stored().toBuilder().clearFailure());
            return null;
        }
        Layout layout = file == null ? null : scope.relayouts().layoutDue(file);
        if (file == null || layout == null) {
            queue.remove(task);
            return null;
        }
        if (scope.references().isShared(file.content())) {
            queue.put(inode, Stage.ASIDE, task.stored().toBuilder().clearFailure());
            return null;
        }
        return new Due(task, file, layout);
    }

    private static boolean isBeingWritten(Inode file) {
        return !file.claims().isEmpty() || file.isAbandoned();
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
