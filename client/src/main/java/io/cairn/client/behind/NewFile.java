package io.cairn.client.behind;

import io.cairn.client.cluster.Futures;
import io.cairn.client.file.Birth;
import io.cairn.client.file.FileHandle;
import io.cairn.client.file.OpenFiles;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.CreateFile;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.User;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A file whose create has a place in the queue. Its writer hands the create over once the data is durable. Closing it
 * sends nothing, so that the files of one batch share their packets and their syncs.
 */
final class NewFile {
    final long inode;
    final Birth birth;

    private final OpenFiles files;
    private final Runnable hurry;
    private final CompletableFuture<CreateFile> create = new CompletableFuture<>();
    private final CompletableFuture<MetadataReply> reply = new CompletableFuture<>();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private @Nullable FileHandle closing;
    private @Nullable CompletableFuture<Void> finishing;
    private long bytes;

    /** @param hurry is called when somebody other than the queue waits for the create */
    NewFile(CreateFile create, User user, Attributes attributes, OpenFiles files, Runnable hurry) {
        inode = attributes.getInode();
        birth = Birth.behind(create, user, attributes, this::carry);
        this.files = files;
        this.hurry = hurry;
    }

    boolean isClosed() {
        return closing != null;
    }

    boolean isBeingWritten() {
        return closing == null && finishing == null && !create.isDone();
    }

    /** Its size, once it is closed. */
    long bytes() {
        return bytes;
    }

    /** For a file that is being written. Completes when the handle has really been closed. */
    CompletableFuture<Void> closeLater(FileHandle handle) {
        closing = handle;
        bytes = birth.attributes().getSize();
        return closed;
    }

    /** Sends the data, and gives the create when that is durable. */
    CompletableFuture<CreateFile> finish() {
        if (finishing == null) {
            finishing = closed;
            if (closing == null) {
                finishing = files.born(inode);
            } else {
                Futures.forward(closing.close(), closed);
            }
        }
        CompletableFuture<Void> writer = finishing;
        // The writer knows best why its data was lost.
        return create.exceptionallyCompose(thrown -> writer.thenCompose(ended -> create));
    }

    void committed(MetadataReply answer) {
        reply.complete(answer);
    }

    /** The writer drops the file, and fails the handles that are still open. */
    void abandon(CairnException cause) {
        reply.completeExceptionally(cause);
        Futures.background(finish());
    }

    private CompletableFuture<MetadataReply> carry(CreateFile request, boolean whole) {
        boolean unasked = finishing == null;
        if (whole) {
            create.complete(request);
        } else {
            create.completeExceptionally(new CairnException(ErrorCode.EIO, "a new file's data could not be written"));
        }
        if (unasked) {
            hurry.run();
        }
        // An empty file in the place of a lost one could be renamed over a good one.
        return whole ? reply : Futures.failed(ErrorCode.EIO, "the file's data was lost");
    }
}
