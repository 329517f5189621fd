package io.cairn.node.relayout;

import io.cairn.client.file.ContentObjects;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.layout.Extent;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.wire.AbandonContent;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.GrantObjects;
import io.cairn.protocol.wire.Layout;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Range;
import io.cairn.protocol.wire.SwapContent;
import io.cairn.protocol.wire.WriteObject;
import io.cairn.protocol.wire.WrittenContent;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Reserved content that is being filled. Closing purges it, unless it has become a file's. */
final class NewContent implements AutoCloseable {
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(1);

    private final ShardLink shard;
    private final Layout layout;
    private final long id;
    private List<Range> granted = List.of(Ranges.of(0, 1));
    private List<Range> written = List.of();
    private boolean untouched = true;
    private boolean attached;

    NewContent(ShardLink shard, Layout layout) throws IOException {
        this.shard = shard;
        this.layout = layout;
        this.id = shard.reserveContent(layout.getPool());
    }

    Layout layout() {
        return layout;
    }

    List<Range> written() {
        return written;
    }

    /** Allows writes to a range of the file. */
    void grant(long start, long end) throws IOException {
        Range objects = Extent.objects(layout, start, end);
        if (!Ranges.covers(granted, objects.getStart(), objects.getEnd())) {
            untouched = false;
            shard.change(MetadataRequest.newBuilder()
                    .setGrantObjects(
                            GrantObjects.newBuilder().setReservedContent(id).setObjects(objects)));
            granted = Ranges.plus(granted, objects);
        }
    }

    /** Takes over the data. After a failure the content is good only for closing. */
    CompletableFuture<?> write(long index, int offset, ByteBuf data) {
        untouched = false;
        written = Ranges.plus(written, Ranges.of(index, index + 1));
        return ContentObjects.write(
                shard.backend(),
                new ObjectId(layout.getPool(), id, index, 0),
                WriteObject.newBuilder().setOffset(offset).setYields(true),
                data);
    }

    /** False if the file has changed since it had these attributes. */
    boolean swapInto(Attributes file) throws IOException {
        WrittenContent.Builder content = WrittenContent.newBuilder()
                .setId(id)
                .setLayout(layout)
                .setSize(file.getSize())
                .addAllWritten(written)
                .setUntouched(untouched);
        try {
            shard.change(MetadataRequest.newBuilder()
                    .setSwapContent(SwapContent.newBuilder()
                            .setInode(file.getInode())
                            .setVersion(file.getVersion())
                            .setContent(content)));
            attached = true;
        } catch (CairnException e) {
            if (e.code() != ErrorCode.EAGAIN) {
                throw e;
            }
        }
        return attached;
    }

    /** A refusal means that a swap took the content after all, or that the session's end has purged it. */
    @Override
    public void close() throws InterruptedIOException {
        while (!attached) {
            try {
                shard.change(MetadataRequest.newBuilder()
                        .setAbandonContent(AbandonContent.newBuilder().setContent(id)));
                return;
            } catch (IOException e) {
                if (!Relayout.isPassing(e) || shard.session().isEnded()) {
                    return;
                }
                Relayout.rest(RETRY_PAUSE);
            }
        }
    }
}
