package io.cairn.simulator.sharing;

import static io.cairn.simulator.Timeline.MILLI;

import io.cairn.client.cluster.Chains;
import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.Pass;
import io.cairn.client.file.ContentObjects;
import io.cairn.protocol.layout.Generations;
import io.cairn.protocol.wire.Chores;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.DeleteObjects;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.FinishPurge;
import io.cairn.protocol.wire.GetChores;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Mutation;
import io.cairn.protocol.wire.Range;
import io.cairn.protocol.wire.Recovery;
import io.cairn.protocol.wire.UnfinishedTruncate;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Runs the real steps of a node's janitor over the simulated network. */
final class SimulatedJanitor {
    private final World world;
    private final SimulatedBackend backend;
    private final int shard;
    private boolean busy;

    SimulatedJanitor(World world, int shard) {
        this.shard = shard;
        this.world = world;
        backend = new SimulatedBackend(world, "janitor", SimulatedShard.NODE);
    }

    void wake() {
        if (!busy) {
            busy = true;
            backend.machine.after(world.time.upTo(400 * MILLI), this::work);
        }
    }

    private void work() {
        Futures.when(
                ask(MetadataRequest.newBuilder().setGetChores(GetChores.getDefaultInstance()))
                        .thenCompose(reply -> carryOut(reply.getChores())),
                didSome -> {
                    if (didSome) {
                        work();
                    } else {
                        busy = false;
                    }
                },
                failure -> {
                    world.require(failure.code() == ErrorCode.UNAVAILABLE, "the janitor met %s", failure);
                    busy = false;
                });
    }

    private CompletableFuture<Boolean> carryOut(Chores chores) {
        List<CompletableFuture<?>> work = new ArrayList<>();
        for (UnfinishedTruncate truncate : chores.getTruncatesList()) {
            world.count(Event.TRUNCATE_FINISHED_BY_JANITOR);
            work.add(ContentObjects.finishTruncate(backend, truncate.getInode(), truncate.getContent(), this::ask));
        }
        chores.getRecoveriesList().forEach(recovery -> work.add(recover(recovery)));
        chores.getPurgesList().forEach(content -> work.add(purge(content)));
        return Futures.all(work).thenApply(_ -> !work.isEmpty());
    }

    private CompletableFuture<MetadataReply> ask(MetadataRequest.Builder request) {
        return backend.ask(shard, request.setDecideHere(true));
    }

    private CompletableFuture<?> recover(Recovery recovery) {
        boolean tail = recovery.getRecoverTail() && world.sabotage != Sabotage.NO_TAIL_RECOVERY;
        world.count(tail ? Event.TAIL_RECOVERED : Event.RECOVERY);
        return ContentObjects.recover(
                backend, recovery.toBuilder().setRecoverTail(tail).build(), this::ask);
    }

    private CompletableFuture<?> purge(Content content) {
        DeleteObjects.Builder delete = DeleteObjects.newBuilder();
        for (Range granted : content.getGrantedList()) {
            for (long index = granted.getStart(); index < granted.getEnd(); index++) {
                delete.addObjects(Chains.nameOf(Generations.own(content, index)));
            }
        }
        return backend.mutate(
                        Pass.NONE,
                        Generations.own(content, 0),
                        Mutation.newBuilder().setDelete(delete),
                        Unpooled.EMPTY_BUFFER)
                .thenCompose(_ -> ask(MetadataRequest.newBuilder()
                        .setFinishPurge(FinishPurge.newBuilder().addTickets(content.getTicket()))));
    }
}
