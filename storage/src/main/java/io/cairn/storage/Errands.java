package io.cairn.storage;

import com.google.protobuf.MessageLite;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.transport.Reply;
import io.cairn.protocol.wire.CopyObject;
import io.cairn.protocol.wire.MutationDone;
import io.cairn.protocol.wire.ObjectData;
import io.cairn.protocol.wire.ReadObject;
import io.cairn.protocol.wire.StorageRequest;
import io.cairn.storage.chain.Request;
import io.netty.buffer.Unpooled;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** The requests that a disk takes and leaves to its node, since they need the objects of other groups. */
public record Errands(Decoder decoder, Copier copier) {
    /** Computes a range of a shard from the other shards of its object. */
    @FunctionalInterface
    public interface Decoder {
        /** Answers as the shard's own disk would. The receiver releases the payload. */
        CompletableFuture<Reply<ObjectData>> read(int pool, ReadObject read);
    }

    /** Copies from another pool into this one. */
    @FunctionalInterface
    public interface Copier {
        CompletableFuture<MutationDone> step(int pool, CopyObject copy) throws CairnException;
    }

    static boolean include(StorageRequest message) {
        return message.hasRead()
                ? message.getDecodePool() != 0
                : message.getMutation().getCopy().hasSource();
    }

    /** Answers on the disk's loop. */
    void run(StorageRequest message, Request request, Executor loop) throws CairnException {
        CompletableFuture<? extends Reply<? extends MessageLite>> answer = message.hasRead()
                ? decoder.read(message.getDecodePool(), message.getRead())
                : copier.step(
                                GroupId.decode(message.getGroup()).pool(),
                                message.getMutation().getCopy())
                        .thenApply(done -> new Reply<>(done, Unpooled.EMPTY_BUFFER));
        var _ = answer.whenCompleteAsync(
                (reply, thrown) -> {
                    if (thrown == null) {
                        request.reply(
                                reply.message(), reply.payload().isReadable() ? List.of(reply.payload()) : List.of());
                    } else {
                        request.fail(CairnException.from(thrown).failure());
                    }
                },
                loop);
    }
}
