package io.cairn.client.file;

import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.ObjectReader;
import io.cairn.protocol.layout.Extent;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.ErrorCode;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.concurrent.CompletableFuture;

/**
 * Reads a range of a file that lies within one object. Bytes that an object has are simply the answer. A hole or the
 * end of the file is believed only from attributes that are newer than the read, so that lost data is never zeros.
 */
public final class PieceReader {
    private final OpenFile file;
    private final long position;
    private final int length;

    private PieceReader(OpenFile file, long position, int length) {
        this.file = file;
        this.position = position;
        this.length = length;
    }

    /** The result is short only at the end of the file. The receiver releases it. */
    public static CompletableFuture<ByteBuf> read(OpenFile file, long position, int length) {
        PieceReader reader = new PieceReader(file, position, length);
        OpenFile.View view = file.view();
        boolean stored = !view.content().hasCutAt() && reader.storedLength(view) == length;
        return stored ? reader.read(view) : file.refresh().thenCompose(reader::read);
    }

    private CompletableFuture<ByteBuf> read(OpenFile.View view) {
        int stored = storedLength(view);
        if (stored == 0) {
            return CompletableFuture.completedFuture(padded(Unpooled.EMPTY_BUFFER, view));
        }
        Extent extent = Extent.at(view.content().getLayout(), position, stored);
        ObjectId object = ContentObjects.of(view.content(), extent.index());
        return file.cluster.reader().read(object, extent.offset(), stored).thenCompose(found -> {
            if (found.data().readableBytes() == stored) {
                return CompletableFuture.completedFuture(padded(found.data(), view));
            }
            return explainShortage(object, found, view);
        });
    }

    private CompletableFuture<ByteBuf> explainShortage(ObjectId object, ObjectReader.Found found, OpenFile.View view) {
        return file.confirm()
                .thenCompose(now -> {
                    if (now.content().getEra() != view.content().getEra()) {
                        return read(now);
                    }
                    if (found.exists()) {
                        return CompletableFuture.completedFuture(
                                padded(found.data().retain(), view));
                    }
                    return Futures.<ByteBuf>failed(
                            ErrorCode.EIO,
                            "object %d of the file is lost. Run 'cairn fsck' to list what is affected."
                                    .formatted(object.index()));
                })
                .whenComplete((data, thrown) -> found.data().release());
    }

    /** How much of the range an object should be asked for. */
    private int storedLength(OpenFile.View view) {
        Content content = view.content();
        if (!Ranges.contains(
                content.getWrittenList(),
                Extent.at(content.getLayout(), position, 0).index())) {
            return 0;
        }
        return lengthBefore(content.hasCutAt() ? Math.min(view.size(), content.getCutAt()) : view.size());
    }

    /** Takes over the data, and adds the zeros between it and the end of the range or file. */
    private ByteBuf padded(ByteBuf data, OpenFile.View view) {
        int wanted = lengthBefore(view.size());
        if (data.readableBytes() == wanted) {
            return data;
        }
        ByteBuf whole = EventLoops.BUFFERS.directBuffer(wanted).writeBytes(data);
        data.release();
        return whole.writeZero(wanted - whole.readableBytes());
    }

    private int lengthBefore(long end) {
        return (int) Math.max(0, Math.min(length, end - position));
    }
}
