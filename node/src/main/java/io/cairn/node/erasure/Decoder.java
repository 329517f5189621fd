package io.cairn.node.erasure;

import static io.cairn.protocol.layout.Checksums.BLOCK_SIZE;

import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Futures;
import io.cairn.client.file.Pieces;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.layout.Checksums;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.layout.Layouts;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.transport.Reply;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.ObjectData;
import io.cairn.protocol.wire.ObjectName;
import io.cairn.protocol.wire.ReadObject;
import io.cairn.storage.Errands;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** Computes ranges of shards from the others, on the thread of the node's own client. */
public final class Decoder implements Errands.Decoder {
    private static final long MAX_GATHERED_BYTES = 128 << 20;

    private final Supplier<Cluster> cluster;
    private final AtomicLong gatheredBytes = new AtomicLong();

    public Decoder(Supplier<Cluster> cluster) {
        this.cluster = cluster;
    }

    @Override
    public CompletableFuture<Reply<ObjectData>> read(int pool, ReadObject read) {
        if (!Code.isShard(pool)
                || read.getOffset() < 0
                || read.getOffset() > Layouts.MAX_OBJECT_SIZE
                || read.getLength() < 1
                || read.getLength() > Pieces.MAX_BYTES) {
            return Futures.failed(
                    ErrorCode.EINVAL, "only 1 to " + Pieces.MAX_BYTES + " bytes of a shard can be decoded");
        }
        int start = read.getOffset() / BLOCK_SIZE * BLOCK_SIZE;
        int end = Math.ceilDiv(read.getOffset() + read.getLength(), BLOCK_SIZE) * BLOCK_SIZE;
        long bytes = (long) (end - start) * Code.of(pool).data();
        ObjectName name = read.getObject();
        ObjectId shard = new ObjectId(pool, name.getContent(), name.getIndex(), name.getGeneration());
        CompletableFuture<ByteBuf> decoded = gatheredBytes.addAndGet(bytes) > MAX_GATHERED_BYTES
                ? Futures.failed(ErrorCode.UNAVAILABLE, "the node is busy decoding")
                : decode(shard, start, end - start);
        return decoded.whenComplete((_, _) -> gatheredBytes.addAndGet(-bytes))
                .thenApply(data -> new Reply<>(
                        ObjectData.newBuilder()
                                .setExists(true)
                                .setObjectLength(end)
                                .setOffset(start)
                                .setChecksums(Checksums.of(start, data))
                                .build(),
                        data))
                .exceptionallyCompose(thrown -> answerTo(CairnException.from(thrown)));
    }

    /** Whether too few of the shards that are up are sound. */
    static boolean isDamage(CairnException failure) {
        return failure.code() == ErrorCode.EIO || failure.code() == ErrorCode.BAD_CHECKSUM;
    }

    /** For whole blocks. It fails as {@link Cluster#gather} does, and the receiver releases the result. */
    CompletableFuture<ByteBuf> decode(ObjectId shard, int offset, int length) {
        ByteBuf result = EventLoops.BUFFERS.directBuffer(length).writerIndex(length);
        return decodeInto(shard, offset, result.nioBuffer())
                .thenApply(_ -> result)
                .whenComplete((_, thrown) -> {
                    if (thrown != null) {
                        result.release();
                    }
                });
    }

    /** As with replicas, a reader who meets damage does not wait for the disks that are down. */
    private static CompletableFuture<Reply<ObjectData>> answerTo(CairnException failure) {
        if (failure.code() == ErrorCode.ENOENT) {
            return CompletableFuture.completedFuture(
                    new Reply<>(ObjectData.getDefaultInstance(), Unpooled.EMPTY_BUFFER));
        }
        return isDamage(failure)
                ? Futures.failed(ErrorCode.EIO, failure.failure().getMessage())
                : CompletableFuture.failedFuture(failure);
    }

    /** Shards that are damaged in different blocks may be enough for each half, if not for the whole. */
    private CompletableFuture<Void> decodeInto(ObjectId shard, int offset, ByteBuffer result) {
        int length = result.remaining();
        int half = length / BLOCK_SIZE / 2 * BLOCK_SIZE;
        return cluster.get()
                .gather(shard, offset, length)
                .thenAccept(known -> compute(shard, known, result))
                .exceptionallyCompose(thrown -> isDamage(CairnException.from(thrown)) && half > 0
                        ? decodeInto(shard, offset, result.slice(0, half))
                                .thenCompose(_ -> decodeInto(shard, offset + half, result.slice(half, length - half)))
                        : CompletableFuture.failedFuture(thrown));
    }

    private static void compute(ObjectId shard, SortedMap<Integer, ByteBuf> known, ByteBuffer result) {
        try {
            int[] positions =
                    known.keySet().stream().mapToInt(Integer::intValue).toArray();
            Coder.decoding(Code.of(shard.pool()), positions, Code.positionOf(shard.pool()))
                    .apply(known.values().stream().map(ByteBuf::nioBuffer).toList(), List.of(result));
        } finally {
            known.values().forEach(ByteBuf::release);
        }
    }
}
