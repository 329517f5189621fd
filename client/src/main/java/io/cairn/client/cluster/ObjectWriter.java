package io.cairn.client.cluster;

import io.cairn.protocol.layout.Code;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.token.Permits;
import io.cairn.protocol.transport.Reply;
import io.cairn.protocol.wire.DeleteObjects;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Mutation;
import io.cairn.protocol.wire.MutationDone;
import io.cairn.protocol.wire.StorageRequest;
import io.cairn.protocol.wire.Token;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Changes objects, from any thread. A future completes when every serving replica has synced the change. */
public final class ObjectWriter {
    private static final Retrier.Goal GOAL = new Retrier.Goal("enough replicas to store the data", true);
    private static final int MUTATIONS_IN_FLIGHT = 1024;
    private static final Duration MAP_TIMEOUT = Duration.ofSeconds(3);

    private final ClientLoop loop;
    private final Retrier retrier;
    private final MapCache maps;
    private final DiskCalls calls;
    private final FullDisks fullDisks;
    private final RequestWindow window = new RequestWindow(new SecureRandom().nextLong(), MUTATIONS_IN_FLIGHT);

    ObjectWriter(ClientLoop loop, Retrier retrier, MapCache maps, DiskCalls calls, FullDisks fullDisks) {
        this.loop = loop;
        this.retrier = retrier;
        this.maps = maps;
        this.calls = calls;
        this.fullDisks = fullDisks;
    }

    /** Takes over the data. */
    CompletableFuture<MutationDone> mutate(Pass pass, ObjectId object, Mutation.Builder mutation, ByteBuf data) {
        return loop.submit(() ->
                        mutation.getWrite().getYields() || mutation.getWrite().hasIfLength()
                                ? send(pass, object, mutation, data)
                                : fullDisks.outlast(object.content(), () -> send(pass, object, mutation, data)))
                .whenComplete((done, thrown) -> data.release());
    }

    /** Deletes objects, with one mutation for all that share a group. Gives those whose group did not take it. */
    public CompletableFuture<List<ObjectId>> delete(List<ObjectId> objects) {
        return loop.submit(() -> {
            Map<Long, List<ObjectId>> byGroup = new HashMap<>();
            List<ObjectId> left = new ArrayList<>();
            for (ObjectId object : objects) {
                Group group = maps.current().groupOf(object);
                // A shard's disk may be away for long, and the others need not wait for it.
                if (group == null
                        || (Code.isShard(object.pool()) && Chains.serving(group).isEmpty())) {
                    maps.refresh();
                    left.add(object);
                } else {
                    byGroup.computeIfAbsent(group.getId(), id -> new ArrayList<>())
                            .add(object);
                }
            }

            return Futures.all(byGroup.values().stream()
                            .map(together -> deleteTogether(together).thenAccept(left::addAll))
                            .toList())
                    .thenApply(ended -> left);
        });
    }

    Pace pace() {
        return calls.writing.pace();
    }

    CompletableFuture<Void> drained() {
        return window.drained();
    }

    /** Gives the objects that are left. */
    private CompletableFuture<List<ObjectId>> deleteTogether(List<ObjectId> objects) {
        DeleteObjects.Builder delete = DeleteObjects.newBuilder();
        objects.forEach(object -> delete.addObjects(Chains.nameOf(object)));
        return send(Pass.NONE, objects.get(0), Mutation.newBuilder().setDelete(delete), Unpooled.EMPTY_BUFFER)
                .thenApply(done -> List.<ObjectId>of())
                .exceptionallyCompose(
                        thrown -> areSplitUp(objects) ? delete(objects) : CompletableFuture.completedFuture(objects));
    }

    private boolean areSplitUp(List<ObjectId> objects) {
        return objects.stream().map(maps.current()::groupOf).distinct().count() > 1;
    }

    private CompletableFuture<MutationDone> send(Pass pass, ObjectId object, Mutation.Builder mutation, ByteBuf data) {
        Pass.Need need = new Pass.Need(true, permit -> Permits.coverMutation(permit, mutation));
        CompletableFuture<MutationDone> outcome = window.run(id -> {
            mutation.setFirstEpoch(maps.current().epoch());
            return retrier.run(
                    GOAL,
                    attempt -> pass.show(
                            need,
                            token -> Forgotten.judge(
                                    attempt.number(),
                                    sendToHead(token, object, mutation.setId(id.get()), data, attempt))));
        });
        return Forgotten.renewing(
                outcome,
                () -> retrier.run(GOAL, attempt -> maps.fetchWhole(attempt.atMost(MAP_TIMEOUT)))
                        .thenCompose(map -> send(pass, object, mutation, data)));
    }

    private CompletableFuture<MutationDone> sendToHead(
            Token token, ObjectId object, Mutation.Builder mutation, ByteBuf data, Retrier.Attempt attempt) {
        Group group = maps.current().groupOf(object);
        List<Long> chain = Chains.serving(group);
        if (group == null || chain.isEmpty()) {
            return Chains.noReplica();
        }
        return calls.call(
                        new DiskCalls.Target(group, chain.get(0), attempt, () -> {}),
                        StorageRequest.newBuilder().setMutation(mutation).setToken(token),
                        data.isReadable() ? List.of(data.retainedDuplicate()) : List.of(),
                        MutationDone.parser())
                .thenApply(Reply::withoutPayload);
    }
}
