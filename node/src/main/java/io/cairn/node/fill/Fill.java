package io.cairn.node.fill;

import static io.cairn.protocol.layout.Checksums.BLOCK_SIZE;

import io.cairn.client.cluster.Backend;
import io.cairn.client.cluster.Futures;
import io.cairn.client.file.ContentObjects;
import io.cairn.client.file.ShownObjects;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.WriteObject;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.concurrent.CompletableFuture;

/**
 * Fills an object from its start, with bytes that cannot change. Each write says how long the object is, and only
 * lengthens it. So whatever length it has is complete, any number of fills may run at once or take over from one another,
 * and a late one undoes nothing. Zeros are left as holes. A call is made only once the last has completed.
 */
public final class Fill {
    /** A shorter run of zeros is not worth a second write. */
    private static final int LEAST_HOLE = 32 << 10;

    private static final int PIECE_BYTES = 2 << 20;
    private static final ByteBuf ZEROS = Unpooled.wrappedBuffer(new byte[BLOCK_SIZE]);

    private final Backend backend;

    private final ObjectId object;
    private final WriteObject terms;
    private int length;

    /** @param terms what each write says beside its place: the era, and whether it yields */
    public Fill(Backend backend, ObjectId object, WriteObject terms) {
        this.backend = backend;

        this.object = object;
        this.terms = terms;
    }

    /** How far the object is known to be filled. */
    public int length() {
        return length;
    }

    /** Fills it up to an offset with the object that some content shows. */
    public CompletableFuture<Void> copy(Content source, int end) {
        return copyFrom(source, length, end)
                .exceptionallyCompose(thrown -> CairnException.from(thrown).code() == ErrorCode.EIO
                        ? failUnlessFilled(end, thrown)
                        : CompletableFuture.failedFuture(thrown))
                .thenCompose(all -> finish(end));
    }

    /** Takes over the data, which follows all that was given before and starts at a block. */
    public CompletableFuture<Void> put(int offset, ByteBuf data) {
        return putFrom(offset, data.slice(), 0).whenComplete((all, thrown) -> data.release());
    }

    /** Makes the object exist and be at least this long. All that is missing up to there must be zeros. */
    public CompletableFuture<Void> finish(int end) {
        return length >= end && length > 0
                ? Futures.done()
                : write(end, Unpooled.EMPTY_BUFFER)
                        .thenCompose(written -> length >= end ? Futures.done() : finish(end));
    }

    private CompletableFuture<Void> copyFrom(Content source, int offset, int end) {
        int wanted = Math.min(PIECE_BYTES, end - offset);
        if (wanted <= 0) {
            return Futures.done();
        }
        return ShownObjects.require(backend, source, object.index(), offset, wanted)
                .thenCompose(found -> {
                    boolean more = found.data().readableBytes() == wanted;
                    return put(offset, found.data())
                            .thenCompose(_ ->
                                    more ? copyFrom(source, Math.max(offset + wanted, length), end) : Futures.done());
                });
    }

    /** The source may be purged as soon as another fill has finished. */
    private CompletableFuture<Void> failUnlessFilled(int end, Throwable missed) {
        return write(length, Unpooled.EMPTY_BUFFER)
                .thenCompose(_ -> length >= end ? Futures.done() : CompletableFuture.failedFuture(missed));
    }

    private CompletableFuture<Void> putFrom(int offset, ByteBuf data, int from) {
        int size = data.readableBytes();
        int start = Math.max(from, length - offset);
        while (start < size && isZeros(data, start)) {
            start += BLOCK_SIZE;
        }
        if (start >= size) {
            return Futures.done();
        }
        int end = start;
        for (int at = start; at < size && at - end < LEAST_HOLE; at += BLOCK_SIZE) {
            end = isZeros(data, at) ? end : Math.min(size, at + BLOCK_SIZE);
        }
        int first = start;
        return write(offset + start, data.retainedSlice(start, end - start))
                .thenCompose(written -> putFrom(offset, data, first));
    }

    private CompletableFuture<Void> write(int offset, ByteBuf data) {
        return ContentObjects.write(
                        backend, object, terms.toBuilder().setOffset(offset).setIfLength(length), data)
                .thenCompose(done -> {
                    if (done.getEnd() < length) {
                        return Futures.failed(
                                ErrorCode.UNAVAILABLE, "object " + object + " was lost while it was being filled");
                    }
                    length = done.getEnd();
                    return Futures.done();
                });
    }

    private static boolean isZeros(ByteBuf data, int at) {
        return ByteBufUtil.equals(data, at, ZEROS, 0, Math.min(BLOCK_SIZE, data.readableBytes() - at));
    }
}
