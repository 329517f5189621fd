package io.cairn.node.job;

import io.cairn.client.cluster.Backend;
import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.ShardClient;
import io.cairn.client.file.ContentObjects;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.Chores;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.FinishPurge;
import io.cairn.protocol.wire.GetChores;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Recovery;
import io.cairn.protocol.wire.UnfinishedTruncate;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;
import java.util.function.Supplier;

/**
 * Frees the space of deleted files, and finishes the truncates and recovers the files of clients that died. Every step is
 * safe to repeat, so it does not matter if two nodes do it at once, or if one stops half-way.
 */
public final class Janitor {
    private static final System.Logger LOG = System.getLogger(Janitor.class.getName());
    /** Deletions that gather for a moment share their syncs. */
    private static final Executor SOON = CompletableFuture.delayedExecutor(200, TimeUnit.MILLISECONDS, Runnable::run);

    /** The purge of coded objects is left unfinished at once while a disk is down, and each try asks all the others again. */
    private static final Duration STUCK_PAUSE = Duration.ofSeconds(5);

    private static final int MAX_RUNNING = 1024;

    private enum Kind {
        ASKING,
        PURGE,
        FILE
    }

    /** Chores run apart from one another, so that one whose disks are away holds up no other. */
    private record Chore(int shard, Kind kind, long inode) {}

    private final Supplier<Cluster> cluster;
    private final IntPredicate mayDelete;
    private final Set<Chore> running = ConcurrentHashMap.newKeySet();

    public Janitor(Supplier<Cluster> cluster, IntPredicate mayDelete) {
        this.mayDelete = mayDelete;
        this.cluster = cluster;
    }

    /** Works until a shard has no chores left. Does not block. */
    public void wake(int shard) {
        ask(shard, SOON);
    }

    private void ask(int shard, Executor when) {
        Chore asking = new Chore(shard, Kind.ASKING, 0);
        if (running.add(asking)) {
            when.execute(() -> {
                ShardClient leader = cluster.get().shard(shard);
                Futures.when(
                        leader.decide(MetadataRequest.newBuilder().setGetChores(GetChores.getDefaultInstance())),
                        reply -> {
                            running.remove(asking);
                            carryOut(shard, leader, reply.getChores());
                        },
                        failure -> failed(asking, failure));
            });
        }
    }

    private void carryOut(int shard, ShardClient leader, Chores chores) {
        Backend backend = cluster.get().backend();
        for (UnfinishedTruncate truncate : chores.getTruncatesList()) {
            start(
                    new Chore(shard, Kind.FILE, truncate.getInode()),
                    () -> ContentObjects.finishTruncate(
                            backend, truncate.getInode(), truncate.getContent(), leader::decide));
        }
        for (Recovery recovery : chores.getRecoveriesList()) {
            start(
                    new Chore(shard, Kind.FILE, recovery.getInode()),
                    () -> ContentObjects.recover(backend, recovery, leader::decide));
        }
        if (chores.getPurgesCount() > 0 && mayDelete.test(shard)) {
            start(new Chore(shard, Kind.PURGE, 0), () -> purge(leader, chores.getPurgesList()));
        }
    }

    private void start(Chore chore, Supplier<CompletableFuture<?>> work) {
        if (running.size() < MAX_RUNNING && running.add(chore)) {
            Futures.when(
                    work.get(),
                    done -> {
                        running.remove(chore);
                        ask(chore.shard(), Runnable::run);
                    },
                    failure -> failed(chore, failure));
        }
    }

    /** The shard wakes the janitor again while it has chores. */
    private void failed(Chore chore, CairnException failure) {
        LOG.log(Level.WARNING, () -> "A chore of shard " + chore.shard() + " has to wait: " + failure.getMessage());
        running.remove(chore);
    }

    private CompletableFuture<?> purge(ShardClient leader, List<Content> contents) {
        // Content that waits for an unavailable group stays queued, and holds up no other.
        return ContentObjects.purge(cluster.get(), contents)
                .thenCompose(gone -> gone.isEmpty()
                        ? cluster.get()
                                .backend()
                                .delay(STUCK_PAUSE)
                                .thenCompose(_ -> Futures.<MetadataReply>failed(
                                        ErrorCode.UNAVAILABLE, "the disks take no deletions"))
                        : leader.decide(MetadataRequest.newBuilder()
                                .setFinishPurge(FinishPurge.newBuilder().addAllTickets(gone))));
    }
}
