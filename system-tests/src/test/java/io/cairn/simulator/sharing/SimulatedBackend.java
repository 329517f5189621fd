package io.cairn.simulator.sharing;

import static io.cairn.simulator.Timeline.MILLI;

import com.google.protobuf.MessageLite;
import io.cairn.client.cluster.Backend;
import io.cairn.client.cluster.Chains;
import io.cairn.client.cluster.Forgotten;
import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.ObjectReader;
import io.cairn.client.cluster.Pace;
import io.cairn.client.cluster.Pass;
import io.cairn.client.cluster.Router;
import io.cairn.client.cluster.Session;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.token.Permits;
import io.cairn.protocol.transport.EventLoops;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Mutation;
import io.cairn.protocol.wire.MutationDone;
import io.cairn.protocol.wire.ObjectName;
import io.cairn.protocol.wire.ObjectVersion;
import io.cairn.protocol.wire.OpenSession;
import io.cairn.protocol.wire.ReadObject;
import io.cairn.protocol.wire.RequestId;
import io.cairn.protocol.wire.StorageRequest;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** A client's way to the simulated cluster. Once its machine is dead, every request fails without being sent. */
final class SimulatedBackend implements Backend {
    private static final int DISKS = 3;
    private static final Set<ErrorCode> PASSING =
            Set.of(ErrorCode.UNAVAILABLE, ErrorCode.NOT_LEADER, ErrorCode.WAITING, ErrorCode.STALE_TOKEN);
    private static final long LONGEST_PAUSE = 200 * MILLI;

    final Machine machine;

    /** The first lead to the shards, in order, and the others to disks. */
    final List<Connection> connections = new ArrayList<>();

    private final World world;
    private final Identity identity;
    private final long id;
    private final Router router = new Router(this);
    private final Map<Integer, CompletableFuture<Session>> sessions = new HashMap<>();

    SimulatedBackend(World world, String name, Identity identity) {
        this.world = world;
        this.identity = identity;
        id = world.moment();
        machine = new Machine(world, name);
        world.shards.forEach(shard -> connections.add(shard.connect(machine)));
        for (int disk = 0; disk < DISKS; disk++) {
            connections.add(new Connection(world, machine, world.objects.machine));
        }
    }

    /** As a one-shot call makes it, with no capability. */
    CompletableFuture<MetadataReply> change(MetadataRequest.Builder request) {
        return router.change(request);
    }

    @Override
    public long nanoTime() {
        return machine.nanoTime();
    }

    @Override
    public long wallTime() {
        return world.time.now();
    }

    @Override
    public Duration timeout() {
        return world.timeout;
    }

    @Override
    public Identity identity() {
        return identity;
    }

    @Override
    public <T> CompletableFuture<T> submit(Supplier<CompletableFuture<T>> work) {
        return Futures.done().thenCompose(_ -> work.get());
    }

    @Override
    public CompletableFuture<?> delay(Duration duration) {
        return machine.delay(duration.toNanos());
    }

    @Override
    public Router router() {
        return router;
    }

    @Override
    public boolean hasShard(int shard) {
        return shard <= world.shards.size();
    }

    @Override
    public CompletableFuture<MetadataReply> ask(int shard, MetadataRequest.Builder request) {
        return retry(_ -> send(shard, request.build()));
    }

    @Override
    public CompletableFuture<MetadataReply> read(int shard, MetadataRequest.Builder request) {
        return ask(shard, request);
    }

    @Override
    public CompletableFuture<Session> session(int shard) {
        CompletableFuture<Session> session = sessions.get(shard);
        if (session == null
                || session.isCompletedExceptionally()
                || (session.isDone() && session.join().isEnded())) {
            session = ask(shard, MetadataRequest.newBuilder().setOpenSession(OpenSession.getDefaultInstance()))
                    .thenApply(reply -> new Session(reply.getSession(), (request, ids) -> change(shard, request, ids)));
            sessions.put(shard, session);
        }
        return session;
    }

    @Override
    public CompletableFuture<ObjectReader.Found> readObject(Pass pass, ObjectId object, int offset, int length) {
        ObjectName name = Chains.nameOf(object);
        ReadObject request = ReadObject.newBuilder()
                .setObject(name)
                .setOffset(offset)
                .setLength(length)
                .build();
        Pass.Need need = new Pass.Need(false, permit -> Permits.coverRead(permit, object.pool(), request));
        return this.<SimulatedObjects.Stored>retry(_ -> pass.show(
                        need,
                        token -> call(diskOf(object), request, result -> {
                            if (world.objects.admits(
                                    identity,
                                    StorageRequest.newBuilder().setRead(request).setToken(token),
                                    result)) {
                                result.complete(world.objects.read(name, offset, length));
                            }
                        })))
                .thenApply(stored -> new ObjectReader.Found(
                        stored.objectLength() >= 0,
                        Math.max(0, stored.objectLength()),
                        ObjectVersion.getDefaultInstance(),
                        EventLoops.BUFFERS.directBuffer(stored.bytes().length).writeBytes(stored.bytes())));
    }

    @Override
    public Pace pace() {
        return world.pace;
    }

    @Override
    public CompletableFuture<MutationDone> mutate(Pass pass, ObjectId object, Mutation.Builder builder, ByteBuf data) {
        Mutation mutation = builder.setId(RequestId.newBuilder().setClient(id).setSequence(world.moment()))
                .build();
        byte[] payload = ByteBufUtil.getBytes(data);
        Pass.Need need = new Pass.Need(true, permit -> Permits.coverMutation(permit, mutation));
        return this.<MutationDone>retry(_ -> pass.show(
                        need,
                        token -> call(diskOf(object), mutation, result -> {
                            if (world.objects.admits(
                                    identity,
                                    StorageRequest.newBuilder()
                                            .setMutation(mutation)
                                            .setToken(token),
                                    result)) {
                                world.objects.mutate(mutation, payload, result);
                            }
                        })))
                .whenComplete((_, _) -> data.release());
    }

    private CompletableFuture<MetadataReply> change(
            int shard, MetadataRequest.Builder request, Supplier<RequestId> ids) {
        return retry(attempt ->
                Forgotten.judge(attempt, send(shard, request.setId(ids.get()).build())));
    }

    private CompletableFuture<MetadataReply> send(int shard, MetadataRequest request) {
        return call(
                connections.get(shard - 1),
                request,
                result -> world.shards.get(shard - 1).serve(identity, request, result));
    }

    private <T> CompletableFuture<T> call(
            Connection connection, MessageLite request, Consumer<CompletableFuture<T>> serve) {
        CompletableFuture<T> result = connection.call(serve);
        world.onSent.accept(machine, request);
        return result;
    }

    private Connection diskOf(ObjectId object) {
        return connections.get(world.shards.size() + Math.floorMod(object.content() + object.index(), DISKS));
    }

    private <T> CompletableFuture<T> retry(IntFunction<CompletableFuture<T>> attempt) {
        CompletableFuture<T> result = new CompletableFuture<>();
        retry(attempt, 1, nanoTime() + world.timeout.toNanos(), result);
        return result;
    }

    private <T> void retry(
            IntFunction<CompletableFuture<T>> attempt, int number, long deadline, CompletableFuture<T> result) {
        if (machine.dead) {
            machine.after(MILLI, () -> result.completeExceptionally(new CairnException(ErrorCode.EBADF, "killed")));
            return;
        }
        Futures.when(attempt.apply(number), result::complete, failure -> {
            ErrorCode code = failure.code();
            if (!PASSING.contains(code)) {
                result.completeExceptionally(failure);
            } else if (nanoTime() - deadline >= 0) {
                result.completeExceptionally(new CairnException(ErrorCode.UNAVAILABLE, "gave up: " + code));
            } else {
                long pause = code == ErrorCode.WAITING ? 0 : Math.min(LONGEST_PAUSE, MILLI << Math.min(2 * number, 10));
                machine.after(pause, () -> retry(attempt, number + 1, deadline, result));
            }
        });
    }
}
