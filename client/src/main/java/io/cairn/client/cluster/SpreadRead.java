package io.cairn.client.cluster;

import io.cairn.client.cluster.ObjectReader.Found;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.wire.ObjectVersion;
import io.netty.buffer.ByteBuf;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a range in slices from all replicas, each of which is asked for the next slice when it has delivered one, so
 * that no node's link holds the reader back. The read stays atomic: unless all slices are of one version of the object,
 * the range is read again in one request.
 */
final class SpreadRead {
    interface Source {
        /** Asks this replica first, and others if need be. */
        CompletableFuture<Found> read(int replica, int offset, int length);
    }

    private final Source source;
    private final int offset;
    private final int length;
    private final int sliceBytes;
    private final ByteBuf data;
    private int asked;
    private int received;
    private @Nullable Found first;
    private boolean spoilt;

    private SpreadRead(Source source, int offset, int length, int sliceBytes) {
        this.source = source;
        this.offset = offset;
        this.length = length;
        this.sliceBytes = sliceBytes;
        this.data = EventLoops.BUFFERS.directBuffer(length);
    }

    static CompletableFuture<Found> read(Source source, int replicas, int offset, int length, int sliceBytes) {
        SpreadRead read = new SpreadRead(source, offset, length, sliceBytes);
        return Futures.all(IntStream.range(0, replicas).mapToObj(read::drawOn).toList())
                .thenCompose(all -> read.result())
                .whenComplete((found, thrown) -> read.data.release());
    }

    private CompletableFuture<Void> drawOn(int replica) {
        if (spoilt || asked == length) {
            return Futures.done();
        }
        int at = asked;
        int count = Math.min(sliceBytes, length - at);
        asked += count;
        return source.read(replica, offset + at, count)
                .whenComplete((slice, thrown) -> spoilt |= thrown != null)
                .thenCompose(slice -> {
                    keep(at, slice);
                    return drawOn(replica);
                });
    }

    private void keep(int at, Found slice) {
        if (first == null) {
            first = slice;
        }
        // An object that is absent, or was copied while it changed, has no version.
        spoilt |= slice.version().equals(ObjectVersion.getDefaultInstance())
                || !slice.version().equals(first.version())
                || slice.objectLength() != first.objectLength();
        received += slice.data().readableBytes();
        data.setBytes(at, slice.data());
        slice.data().release();
    }

    private CompletableFuture<Found> result() {
        return spoilt || first == null
                ? source.read(0, offset, length)
                : CompletableFuture.completedFuture(
                        new Found(true, first.objectLength(), first.version(), data.retainedSlice(0, received)));
    }
}
