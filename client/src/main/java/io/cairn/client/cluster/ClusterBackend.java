package io.cairn.client.cluster;

import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.wire.Identity;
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
final class ClusterBackend implements Backend {
    private final ClientLoop loop;
    private final Duration timeout;
    private final Identity identity;
    private final ShardClients shards;
    private final ObjectReader reader;
    private final ObjectWriter writer;
    private final Router router = new Router(this);

    ClusterBackend(
            ClientLoop loop,
            Duration timeout,
            Identity identity,
            ShardClients shards,
            ObjectReader reader,
            ObjectWriter writer) {
        this.loop = loop;
        this.timeout = timeout;
        this.identity = identity;
        this.shards = shards;
        this.reader = reader;
        this.writer = writer;
    }

    @Override
    public Duration timeout() {
        return timeout;
    }

    @Override
    public Identity identity() {
        return identity;
    }

    @Override
    public Router router() {
        return router;
    }

    @Override
    public boolean hasShard(int shard) {
        return shards.isInMap(shard);
    }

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
    public CompletableFuture<MetadataReply> ask(int shard, MetadataRequest.Builder request) {
        return shards.get(shard).ask(request);
    }

    @Override
    public CompletableFuture<MetadataReply> read(int shard, MetadataRequest.Builder request) {
        return shards.get(shard).read(request);
    }

    @Override
    public CompletableFuture<Session> session(int shard) {
        return shards.get(shard).session();
    }

    @Override
    public CompletableFuture<ObjectReader.Found> readObject(Pass pass, ObjectId object, int offset, int length) {
        return reader.read(pass, object, offset, length);
    }

    @Override
    public Pace pace() {
        return writer.pace();
    }

    @Override
    public CompletableFuture<MutationDone> mutate(Pass pass, ObjectId object, Mutation.Builder mutation, ByteBuf data) {
        return writer.mutate(pass, object, mutation, data);
    }
}
