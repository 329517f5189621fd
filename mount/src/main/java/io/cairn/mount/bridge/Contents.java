package io.cairn.mount.bridge;

import io.cairn.client.cluster.Futures;
import io.cairn.client.file.FileHandle;
import io.cairn.client.inode.InodeTree;
import io.cairn.mount.fuse.Call;
import io.cairn.mount.fuse.Handshake;
import io.cairn.mount.fuse.Operation;
import io.cairn.mount.fuse.Reply;
import io.cairn.protocol.wire.SetAttributes;
import io.netty.buffer.ByteBuf;
import java.util.concurrent.CompletableFuture;

/** Reads and changes the bytes of open files. */
final class Contents {
    /** From this size the client keeps a write's buffer, where it copies a smaller one. */
    private static final int KEPT_BYTES = 256 << 10;

    private static final int WORTH_ITS_BUFFER = Handshake.MAX_TRANSFER / 4 * 3;

    private final InodeTree tree;
    private final InodeCache cache;

    Contents(InodeTree tree, InodeCache cache) {
        this.tree = tree;
        this.cache = cache;
    }

    CompletableFuture<Reply> read(OpenFile file, Operation.Read read) {
        if (!read.direct()) {
            file.inode().fill();
        }
        return file.handle().read(read.position(), read.length()).thenApply(Reply.Data::new);
    }

    CompletableFuture<Reply> write(Call call, OpenFile file, Operation.Write write) {
        if (!file.direct()) {
            file.inode().fill();
        }
        file.inode().write();
        FileHandle handle = file.handle();
        Reply size = new Reply.Size(write.data().readableBytes());
        ByteBuf data = fitted(write.data());
        CompletableFuture<?> written =
                write.flags().appends() ? handle.append(data) : handle.write(write.position(), data);
        if (write.clearsSetuid() && file.inode().setuid) {
            written = written.thenCompose(_ -> clearSetuid(call));
        }
        // The kernel itself syncs after a write through its pages.
        if (write.flags().syncs() && file.direct()) {
            written = written.thenCompose(_ -> handle.sync());
        }
        return written.thenApply(_ -> {
            file.inode().write();
            return size;
        });
    }

    /** No space is set aside: where a file grows, it gains a hole. */
    CompletableFuture<Reply> allocate(OpenFile file, Operation.Allocate allocate) {
        FileHandle handle = file.handle();
        CompletableFuture<?> zeroed =
                allocate.zero() ? handle.zero(allocate.position(), allocate.length()) : Futures.done();
        return Replies.done(
                allocate.keepSize()
                        ? zeroed
                        : zeroed.thenCompose(_ -> handle.extend(allocate.position() + allocate.length())));
    }

    /** The client counts the bytes that it keeps, not the buffers that they are in. */
    private static ByteBuf fitted(ByteBuf data) {
        if (data.readableBytes() < KEPT_BYTES || data.readableBytes() >= WORTH_ITS_BUFFER) {
            return data;
        }
        try {
            return data.alloc().directBuffer(data.readableBytes()).writeBytes(data);
        } finally {
            data.release();
        }
    }

    private CompletableFuture<Void> clearSetuid(Call call) {
        return tree.attributes(call.node()).thenCompose(seen -> {
            cache.observe(seen);
            int mode = seen.attributes().getMode();
            int plain = Types.withoutSetuid(mode);
            SetAttributes change = SetAttributes.newBuilder().setMode(plain).build();
            CompletableFuture<?> changed =
                    plain == mode ? Futures.done() : tree.setAttributes(Types.user(call), call.node(), change);
            return changed.thenCompose(_ -> cache.invalidate(call.node(), false));
        });
    }
}
