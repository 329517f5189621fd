package io.cairn.client.behind;

import io.cairn.client.capability.Holder;
import io.cairn.client.cluster.Futures;
import io.cairn.client.file.FileHandle;
import io.cairn.client.file.OpenFiles;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A client's queued changes, and how its other calls keep their order with them. Until a change is queued, every call
 * passes straight through. All of it runs on the client's thread.
 */
public final class WriteBehind {
    public final Knowledge knowledge;
    public final Additions additions;
    public final Alterations alterations;

    private final Overlay overlay = new Overlay();
    private final Losses losses = new Losses();
    private final Consumer<Loss> onLoss;
    private final ChangeQueue queue;
    private final Ownership ownership;
    private final Editor editor;

    /** With no {@code onLoss}, the client asks for no directory, and so writes nothing behind. */
    public WriteBehind(
            Holder holder,
            OpenFiles files,
            LongFunction<CompletableFuture<?>> emptyCachesAbove,
            LongConsumer onDeleted,
            @Nullable Consumer<Loss> onLoss) {
        this.onLoss = onLoss == null ? loss -> {} : onLoss;
        queue = new ChangeQueue(holder, overlay::forgetThrough, this::lost);
        ownership = new Ownership(holder, queue, emptyCachesAbove, onLoss != null);
        knowledge = new Knowledge(holder, queue, overlay, ownership);
        editor = new Editor(holder, files, queue, overlay, ownership, knowledge);
        additions = new Additions(holder, files, queue, ownership, editor);
        alterations = new Alterations(holder, queue, overlay, ownership, knowledge, editor, onDeleted);
    }

    /** Commits all that is queued. Fails if some of it is lost instead. */
    public CompletableFuture<Void> flush() {
        return queue.flush(queue.last());
    }

    /** Completes when the shard is not behind on an inode, or on the names in it. It never fails. */
    public CompletableFuture<Void> settle(long inode) {
        Overlay.Shadow shadow = overlay.find(inode);
        return shadow == null ? Futures.done() : Futures.ended(queue.flush(shadow.change()));
    }

    /** Sends an ordinary change of an inode after all that is queued. None is queued on it meanwhile. */
    public <T> CompletableFuture<T> change(long inode, Supplier<CompletableFuture<T>> send) {
        editor.countRequest(inode, 1);
        return flush().thenCompose(flushed -> send.get())
                .whenComplete((reply, thrown) -> editor.countRequest(inode, -1));
    }

    /** As {@link #change}, for the names in a directory. */
    public <T> CompletableFuture<T> changeNames(long directory, Supplier<CompletableFuture<T>> send) {
        return change(directory, () -> {
            ownership.amend(directory, Owned::loseTrack);
            return send.get().whenComplete((reply, thrown) -> ownership.amend(directory, Owned::loseTrack));
        });
    }

    /** An ordinary change has brought the directory an inode that other clients may know. */
    public void arrivedIn(long directory) {
        ownership.amend(directory, owned -> owned.unshared = false);
    }

    /** Some inode has got a second name, by which other clients may find it. */
    public void linked() {
        ownership.amendAll(owned -> owned.unshared = false);
    }

    /** Whether a file has been closed, and its create waits in the queue. */
    public boolean isClosed(long inode) {
        NewFile file = newFile(inode);
        return file != null && file.isClosed();
    }

    /** What close(2) waits for: nothing if the file's create is queued, and else its commit, after all before it. */
    public CompletableFuture<Void> flush(FileHandle handle) {
        return beingWritten(handle) != null ? Futures.done() : flush().thenCompose(flushed -> handle.flush());
    }

    public CompletableFuture<Void> close(FileHandle handle) {
        NewFile file = beingWritten(handle);
        if (file == null) {
            return handle.close();
        }
        CompletableFuture<Void> closed = file.closeLater(handle);
        queue.closed(file);
        return Futures.ended(closed); // A loss is reported as one.
    }

    /** A new file's own sync commits what is before it, and spares it the claim that the queue would keep. */
    public CompletableFuture<Void> sync(FileHandle handle) {
        return reporting(
                beingWritten(handle) != null ? handle.sync() : flush().thenCompose(flushed -> handle.sync()),
                () -> losses.reportTo(handle.inode()));
    }

    public CompletableFuture<Void> syncDirectory(long directory) {
        return reporting(flush(), () -> losses.reportTo(directory));
    }

    /** Syncs the open files after the queue, whether that is committed or lost. */
    public CompletableFuture<Void> syncAll(Supplier<CompletableFuture<Void>> syncFiles) {
        return reporting(Futures.ended(flush()).thenCompose(flushed -> syncFiles.get()), losses::reportAll);
    }

    private static CompletableFuture<Void> reporting(
            CompletableFuture<Void> sync, Supplier<CompletableFuture<Void>> report) {
        return Futures.ended(sync).thenCompose(ended -> report.get()).thenCompose(reported -> sync);
    }

    private @Nullable NewFile beingWritten(FileHandle handle) {
        NewFile file = newFile(handle.inode());
        return file != null && file.isBeingWritten() ? file : null;
    }

    private @Nullable NewFile newFile(long inode) {
        Overlay.Shadow shadow = overlay.find(inode);
        return shadow == null ? null : shadow.file();
    }

    private void lost(Loss loss) {
        losses.add(loss);
        ownership.giveBackAll();
        onLoss.accept(loss);
    }
}
