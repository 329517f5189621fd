package io.cairn.node.relayout;

import static io.cairn.client.cluster.Futures.await;

import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Futures;
import io.cairn.node.job.Routines;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.FailRelayout;
import io.cairn.protocol.wire.FindRelayouts;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.RelayoutOffer;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** Works through the queue of files that do not follow their policy, for each shard that this node leads. */
public final class Relayout {
    private static final System.Logger LOG = System.getLogger(Relayout.class.getName());
    private static final int FILES_AT_ONCE = 8;
    private static final Duration POLL_PERIOD = Duration.ofMillis(500);

    private final Supplier<Cluster> cluster;
    private final Supplier<List<Integer>> ledShards;
    private final Executor threads;
    private final Semaphore room = new Semaphore(FILES_AT_ONCE);
    private final Set<Long> moving = ConcurrentHashMap.newKeySet();
    private final Map<Integer, Rounds> rounds = new HashMap<>();

    private Relayout(Supplier<Cluster> cluster, Supplier<List<Integer>> ledShards, Executor threads) {
        this.cluster = cluster;
        this.ledShards = ledShards;
        this.threads = threads;
    }

    /** When the routines are closed, the end of the node's session purges what was half copied. */
    public static void start(Supplier<Cluster> cluster, Supplier<List<Integer>> ledShards, Routines routines) {
        routines.repeat("Re-layout", POLL_PERIOD, new Relayout(cluster, ledShards, routines)::stepAll);
    }

    /** Whether the same request may well succeed later, if only at the shard that the file has moved to. */
    static boolean isPassing(IOException failure) {
        return !(failure instanceof CairnException known)
                || known.code() == ErrorCode.UNAVAILABLE
                || known.code() == ErrorCode.FORGOTTEN
                || known.code() == ErrorCode.ELSEWHERE;
    }

    static void rest(Duration time) throws InterruptedIOException {
        try {
            Thread.sleep(time);
        } catch (InterruptedException e) {
            throw Futures.interrupted();
        }
    }

    private Duration stepAll() throws InterruptedException {
        List<Integer> led = ledShards.get();
        rounds.keySet().retainAll(led);
        boolean more = false;
        for (int shard : led) {
            more |= step(shard);
        }
        return more ? Duration.ZERO : POLL_PERIOD;
    }

    /** Returns whether there is more to do at once. */
    private boolean step(int shard) throws InterruptedException {
        try {
            return rounds.computeIfAbsent(shard, _ -> new Rounds(find -> take(shard, find)))
                    .step();
        } catch (IOException e) {
            LOG.log(Level.DEBUG, () -> "Re-layout in shard " + shard + " has to wait: " + e.getMessage());
            return false;
        }
    }

    private RelayoutOffer take(int shard, FindRelayouts.Builder find) throws IOException, InterruptedException {
        RelayoutOffer offer = await(cluster.get()
                        .shard(shard)
                        .decide(MetadataRequest.newBuilder().setFindRelayouts(find)))
                .getRelayoutOffer();
        for (long inode : offer.getFilesList()) {
            if (moving.add(inode)) {
                room.acquire();
                threads.execute(() -> {
                    try {
                        move(shard, inode);
                    } catch (IOException e) {
                        LOG.log(Level.INFO, () -> "Re-layout of inode " + inode + " has to wait: " + e.getMessage());
                    } finally {
                        moving.remove(inode);
                        room.release();
                    }
                });
            }
        }
        return offer;
    }

    private void move(int id, long inode) throws IOException {
        CompletableFuture<Boolean> over = new CompletableFuture<>();
        ShardLink shard = ShardLink.open(cluster.get().backend(), id, over);
        try {
            new FileTask(cluster.get(), shard, inode, () -> ledShards.get().contains(id)).run();
        } catch (CairnException e) {
            if (!isPassing(e)) {
                shard.ask(MetadataRequest.newBuilder()
                        .setFailRelayout(
                                FailRelayout.newBuilder().setInode(inode).setReason(e.getMessage())));
            }
            throw e;
        } finally {
            over.complete(true);
        }
    }
}
