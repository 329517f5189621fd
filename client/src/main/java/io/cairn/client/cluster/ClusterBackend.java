package io.cairn.client.cluster;

import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Mutation;
import io.cairn.protocol.wire.MutationDone;
import io.netty.buffer.ByteBuf;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The backend that is a real cluster. */
record ClusterBackend(
        ClientLoop loop,
        Duration timeout,
        boolean isAdministrator,
        ShardClient shard,
        ObjectReader reader,
        ObjectWriter writer)
        implements Backend {
    @Override
    public long nanoTime() {
        return System.nanoTime();
    }

    @Override
    public long wallTime() {
        return ChronoUnit.NANOS.between(Instant.EPOCH, Instant.now());
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> submit(Supplier<CompletableFuture<T>> work) {
        return loop.submit(work);
    }

    @Override
    public CompletableFuture<?> delay(Duration duration) {
        CompletableFuture<Boolean> passed = new CompletableFuture<>();
        Future<?> timer = loop.after(duration, () -> passed.complete(true));
        Futures.after(passed, () -> timer.cancel(false));
        return passed;
    }

    @Override
    public CompletableFuture<MetadataReply> ask(MetadataRequest.Builder request) {
        return shard.ask(request);
    }

    @Override
    public CompletableFuture<MetadataReply> read(MetadataRequest.Builder request) {
        return shard.read(request);
    }

    @Override
    public CompletableFuture<Session> session() {
        return shard.session();
    }

    @Override
    public CompletableFuture<ObjectReader.Found> readObject(ObjectId object, int offset, int length) {
        return reader.read(object, offset, length);
    }

    @Override
    public CompletableFuture<MutationDone> mutate(ObjectId object, Mutation.Builder mutation, ByteBuf data) {
        return writer.mutate(object, mutation, data);
    }
}
