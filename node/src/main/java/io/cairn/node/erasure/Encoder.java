package io.cairn.node.erasure;

import static io.cairn.client.cluster.Futures.await;
import static io.cairn.protocol.layout.Checksums.BLOCK_SIZE;

import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.Replicas;
import io.cairn.client.file.ShownObjects;
import io.cairn.node.fill.Fill;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.layout.Generations;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.WriteObject;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Writes the shards of frozen objects, a row at a time: the same range of each. Every call blocks. */
public final class Encoder {
    private static final int ROW_BYTES = 4 << 20;

    private final Cluster cluster;
    private final Content source;
    private final Content target;
    private final WriteObject terms;
    private final Code code;
    private final Coder encoding;
    private final Coder checking;

    /** @param target shows the coded objects that are to be made of those that the source shows */
    public Encoder(Cluster cluster, Content source, Content target, WriteObject terms) {
        this.cluster = cluster;
        this.source = source;
        this.target = target;
        this.terms = terms;
        this.code = Code.of(target.getShared(0).getPool());
        this.encoding = Coder.encoding(code);
        this.checking = Coder.decoding(
                code,
                IntStream.range(code.parity(), code.width()).toArray(),
                IntStream.range(0, code.parity()).toArray());
    }

    /** Returns once every shard is durable. */
    public void encode(long index) throws IOException {
        int shardLength = shardLength(index);
        List<Fill> shards = Code.stored(Generations.shown(target, index)).stream()
                .map(shard -> new Fill(cluster.backend(), shard, terms))
                .toList();
        int step = ROW_BYTES / code.data() / BLOCK_SIZE * BLOCK_SIZE;
        for (int offset = 0; offset < shardLength; offset += step) {
            encodeRow(index, shards, offset, Math.min(step, shardLength - offset));
        }
        await(Futures.all(
                shards.stream().map(shard -> shard.finish(shardLength)).toList()));
    }

    /** Has each disk hold its shard against the checksums that it came with. */
    public void verify(long index) throws IOException {
        int shardLength = shardLength(index);
        List<CompletableFuture<Replicas.Survey>> surveys = Code.stored(Generations.shown(target, index)).stream()
                .map(shard -> cluster.replicas().survey(shard, shardLength))
                .toList();
        for (CompletableFuture<Replicas.Survey> survey : surveys) {
            List<Replicas.Copy> copies = await(survey).copies();
            if (copies.isEmpty()
                    || copies.stream()
                            .anyMatch(copy -> copy.length() != shardLength
                                    || !copy.damaged().isEmpty())) {
                throw new CairnException(ErrorCode.UNAVAILABLE, "a new shard is down, lost or damaged already");
            }
        }
    }

    private int shardLength(long index) {
        return code.shardLength(Generations.codedLength(target, index));
    }

    private void encodeRow(long index, List<Fill> shards, int offset, int length) throws IOException {
        List<ByteBuf> row = IntStream.range(0, code.width() + code.parity())
                .mapToObj(_ -> EventLoops.BUFFERS.directBuffer(length))
                .toList();
        try {
            await(Futures.all(IntStream.range(0, code.data())
                    .mapToObj(
                            position -> read(index, position * shardLength(index) + offset, length, row.get(position)))
                    .toList()));
            List<ByteBuffer> bytes = row.stream()
                    .map(buffer -> buffer.writerIndex(length).nioBuffer())
                    .toList();
            encoding.apply(bytes.subList(0, code.data()), bytes.subList(code.data(), code.width()));
            // The replicas will go, so the parity must first be seen to give the data back.
            List<ByteBuffer> decoded = bytes.subList(code.width(), bytes.size());
            checking.apply(bytes.subList(code.parity(), code.width()), decoded);
            if (!decoded.equals(bytes.subList(0, code.parity()))) {
                throw new CairnException(ErrorCode.INTERNAL, "new parity did not decode; check this node's memory");
            }
            await(Futures.all(IntStream.range(0, code.width())
                    .mapToObj(position ->
                            shards.get(position).put(offset, row.get(position).retain()))
                    .toList()));
        } finally {
            row.forEach(ByteBuf::release);
        }
    }

    /** What the object lacks of the range is zeros. */
    private CompletableFuture<?> read(long index, int offset, int length, ByteBuf into) {
        int stored = Math.clamp(Generations.visibleLength(source, index) - offset, 0, length);
        into.retain(); // The caller's wait may be interrupted.
        return ShownObjects.require(cluster.backend(), source, index, offset, stored)
                .thenAccept(found -> {
                    into.writeBytes(found.data()).writeZero(length - into.readableBytes());
                    found.data().release();
                })
                .whenComplete((_, _) -> into.release());
    }
}
