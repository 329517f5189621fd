package io.cairn.client.cluster;

import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Mutation;
import io.cairn.protocol.wire.MutationDone;
import io.netty.buffer.ByteBuf;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All that caching and buffering need of the world, so that a simulator can stand in for it. Requests are retried
 * until the time-out, and their futures complete on the one thread that {@link #submit} runs work on.
 */
public interface Backend {
    long nanoTime();

    /** Nanoseconds since 1970. */
    long wallTime();

    Duration timeout();

    boolean isAdministrator();

    <T extends @Nullable Object> CompletableFuture<T> submit(Supplier<CompletableFuture<T>> work);

    /** Cancelling the future cancels its timer. */
    CompletableFuture<?> delay(Duration duration);

    /** Sends the shard's leader a read, or a change that is safe to repeat. */
    CompletableFuture<MetadataReply> ask(MetadataRequest.Builder request);

    /** Sends a read that a follower may answer, if the client allows stale reads. */
    CompletableFuture<MetadataReply> read(MetadataRequest.Builder request);

    /** The session in force, which is opened if there is none. */
    CompletableFuture<Session> session();

    CompletableFuture<ObjectReader.Found> readObject(ObjectId object, int offset, int length);

    /** Takes over the data. */
    CompletableFuture<MutationDone> mutate(ObjectId object, Mutation.Builder mutation, ByteBuf data);
}
