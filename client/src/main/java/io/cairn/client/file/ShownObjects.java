package io.cairn.client.file;

import io.cairn.client.cluster.Backend;
import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.ObjectReader;
import io.cairn.client.cluster.Pass;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.layout.Generations;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.ObjectVersion;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Reads the objects that a file shows, whether they are replicated or coded. */
public final class ShownObjects {
    private ShownObjects() {}

    /** As {@link Backend#readObject}. */
    static CompletableFuture<ObjectReader.Found> read(
            Backend backend, Pass pass, Content content, long index, int offset, int length) {
        ObjectId object = Generations.shown(content, index);
        if (!Code.isCoded(object.pool())) {
            return backend.readObject(pass, object, offset, length);
        }
        Code code = Code.of(object.pool());
        int objectLength = Generations.codedLength(content, index);
        int shardLength = code.shardLength(objectLength);
        List<CompletableFuture<ObjectReader.Found>> parts = new ArrayList<>();
        for (int at = offset, end = Math.min(offset + length, objectLength); at < end; ) {
            int step = Math.min(end - at, shardLength - at % shardLength);
            parts.add(backend.readObject(pass, code.shard(object, at / shardLength), at % shardLength, step));
            at += step;
        }
        return Futures.results(parts).thenApply(all -> join(all, objectLength)).whenComplete((found, thrown) -> {
            if (thrown != null) {
                parts.forEach(part -> Futures.when(part, read -> read.data().release(), failure -> {}));
            }
        });
    }

    /** For nodes. As {@link #read}, but an object that is absent is {@code EIO}. The receiver releases the bytes. */
    public static CompletableFuture<ObjectReader.Found> require(
            Backend backend, Content content, long index, int offset, int length) {
        return read(backend, Pass.NONE, content, index, offset, length).thenCompose(found -> {
            if (found.exists()) {
                return CompletableFuture.completedFuture(found);
            }
            found.data().release();
            return lost(index);
        });
    }

    static <T> CompletableFuture<T> lost(long index) {
        return Futures.failed(
                ErrorCode.EIO,
                "object %d of the file is lost. Run 'cairn fsck' to list what is affected.".formatted(index));
    }

    private static ObjectReader.Found join(List<ObjectReader.Found> parts, int objectLength) {
        List<ByteBuf> bytes = parts.stream().map(ObjectReader.Found::data).toList();
        if (!parts.stream().allMatch(ObjectReader.Found::exists)) {
            bytes.forEach(ByteBuf::release);
            return ObjectReader.Found.ABSENT;
        }
        return new ObjectReader.Found(
                true,
                objectLength,
                ObjectVersion.getDefaultInstance(),
                bytes.isEmpty() ? Unpooled.EMPTY_BUFFER : Pieces.join(bytes));
    }
}
