package io.cairn.client.cluster;

import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.wire.Identity;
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

    /** What the credential says of itself. */
    Identity identity();

    <T extends @Nullable Object> CompletableFuture<T> submit(Supplier<CompletableFuture<T>> work);

    /** Cancelling the future cancels its timer. */
    CompletableFuture<?> delay(Duration duration);

    /** Whether the client's map has this shard. If not, a newer map is asked for. */
    boolean hasShard(int shard);

    /** Sends a shard's leader a read, or a change that is safe to repeat. */
    CompletableFuture<MetadataReply> ask(int shard, MetadataRequest.Builder request);

    /** Sends a shard a read that a follower may answer, if the client allows stale reads. */
    CompletableFuture<MetadataReply> read(int shard, MetadataRequest.Builder request);

    /** The session in force at a shard, which is opened if there is none. */
    CompletableFuture<Session> session(int shard);

    /** The client's one router, which works through this. */
    Router router();

    CompletableFuture<ObjectReader.Found> readObject(Pass pass, ObjectId object, int offset, int length);

    /** How much to write at once, as things stand. */
    Pace pace();

    /** Takes over the data. */
    CompletableFuture<MutationDone> mutate(Pass pass, ObjectId object, Mutation.Builder mutation, ByteBuf data);

    /** For nodes and administrators. */
    default CompletableFuture<ObjectReader.Found> readObject(ObjectId object, int offset, int length) {
        return readObject(Pass.NONE, object, offset, length);
    }
}
