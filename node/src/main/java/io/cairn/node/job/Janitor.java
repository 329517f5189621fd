package io.cairn.node.job;

import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.ShardClient;
import io.cairn.client.file.ContentObjects;
import io.cairn.protocol.wire.Chores;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.FinishPurge;
import io.cairn.protocol.wire.GetChores;
import io.cairn.protocol.wire.MetadataRequest;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Frees the space of deleted files, and finishes the truncates and recovers the files of clients that died. Every step is safe to repeat, so
 * it does not matter if two nodes do it at once, or if one stops half-way.
 */
public final class Janitor {
    private static final System.Logger LOG = System.getLogger(Janitor.class.getName());
    /** Deletions that gather for a moment share their syncs. */
    private static final Executor SOON = CompletableFuture.delayedExecutor(200, TimeUnit.MILLISECONDS, Runnable::run);

    private final Supplier<Cluster> cluster;
    private final Set<Integer> busyShards = ConcurrentHashMap.newKeySet();

    public Janitor(Supplier<Cluster> cluster) {
        this.cluster = cluster;
    }

    /** Works until a shard has no chores left, unless it is at work there already. Does not block. */
    public void wake(int shard) {
        if (busyShards.add(shard)) {
            SOON.execute(() -> work(shard));
        }
    }

    private void work(int shard) {
        ShardClient leader = cluster.get().shard(shard);
        Futures.when(
                leader.ask(MetadataRequest.newBuilder().setGetChores(GetChores.getDefaultInstance()))
                        .thenCompose(reply -> carryOut(leader, reply.getChores())),
                didSome -> {
                    if (didSome) {
                        work(shard);
                    } else {
                        busyShards.remove(shard);
                    }
                },
                failure -> {
                    LOG.log(
                            Level.WARNING,
                            () -> "Freeing space in shard " + shard + " has to wait: " + failure.getMessage());
                    busyShards.remove(shard);
                });
    }

    private CompletableFuture<Boolean> carryOut(ShardClient leader, Chores chores) {
        List<CompletableFuture<?>> work = new ArrayList<>();
        chores.getTruncatesList()
                .forEach(truncate -> work.add(ContentObjects.finishTruncate(
                        cluster.get().backend(), truncate.getInode(), truncate.getContent(), leader::ask)));
        chores.getRecoveriesList()
                .forEach(recovery ->
                        work.add(ContentObjects.recover(cluster.get().backend(), recovery)));
        if (chores.getPurgesCount() > 0) {
            work.add(purge(leader, chores.getPurgesList()));
        }
        return Futures.all(work).thenApply(done -> !work.isEmpty());
    }

    private CompletableFuture<?> purge(ShardClient leader, List<Content> contents) {
        // Content that waits for an unavailable group stays queued, and holds up no other.
        return ContentObjects.purge(cluster.get(), contents)
                .thenCompose(gone -> gone.isEmpty()
                        ? Futures.failed(ErrorCode.UNAVAILABLE, "the disks take no deletions")
                        : leader.ask(MetadataRequest.newBuilder()
                                .setFinishPurge(FinishPurge.newBuilder().addAllTickets(gone))));
    }
}
