package io.cairn.node.relayout;

import static io.cairn.client.cluster.Futures.await;

import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.FailRelayout;
import io.cairn.protocol.wire.FindRelayouts;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.RelayoutOffer;
import io.cairn.protocol.wire.SeatReport;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** Works through the shard's queue of files that do not follow their policy, while this node leads the shard. */
public final class Relayout implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(Relayout.class.getName());
    private static final int FILES_AT_ONCE = 8;
    private static final Duration POLL_PERIOD = Duration.ofMillis(500);

    /** Between two looks at the files that were set aside. */
    private static final Duration REVIEW_PERIOD = Duration.ofMinutes(1);

    private final Supplier<Cluster> cluster;
    private final Supplier<List<SeatReport>> seats;
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
    private final Semaphore room = new Semaphore(FILES_AT_ONCE);
    private final Set<Long> moving = ConcurrentHashMap.newKeySet();
    private long queuedAfter;
    private long asideAfter;
    private long reviewedAt = System.nanoTime();

    private Relayout(Supplier<Cluster> cluster, Supplier<List<SeatReport>> seats) {
        this.cluster = cluster;
        this.seats = seats;
    }

    public static Relayout start(Supplier<Cluster> cluster, Supplier<List<SeatReport>> seats) {
        Relayout relayout = new Relayout(cluster, seats);
        relayout.threads.execute(relayout::work);
        return relayout;
    }

    /** Does not wait. The end of the node's session purges what was half copied. */
    @Override
    public void close() {
        threads.shutdownNow();
    }

    /** Whether the same request may well succeed later. */
    static boolean isPassing(IOException failure) {
        return !(failure instanceof CairnException known)
                || known.code() == ErrorCode.UNAVAILABLE
                || known.code() == ErrorCode.FORGOTTEN;
    }

    static void rest(Duration time) throws InterruptedIOException {
        try {
            Thread.sleep(time);
        } catch (InterruptedException e) {
            throw Futures.interrupted();
        }
    }

    private boolean leads() {
        return seats.get().stream().anyMatch(seat -> seat.getLeads() && seat.getGroup() == Defaults.ROOT_SHARD);
    }

    private void work() {
        try {
            while (true) {
                if (!leads() || !step()) {
                    Thread.sleep(POLL_PERIOD);
                }
            }
        } catch (InterruptedException | RejectedExecutionException closed) {
            LOG.log(Level.DEBUG, "Re-layout has stopped");
        }
    }

    /** Returns whether there is more to do at once. Both cursors go round. */
    private boolean step() throws InterruptedException {
        try {
            RelayoutOffer queued = take(FindRelayouts.newBuilder().setAfter(queuedAfter));
            queuedAfter = lastOf(queued);
            if (queuedAfter != 0 || queued.getSearching()) {
                return true;
            }
            if (asideAfter != 0 || System.nanoTime() - reviewedAt > REVIEW_PERIOD.toNanos()) {
                asideAfter = lastOf(
                        take(FindRelayouts.newBuilder().setAfter(asideAfter).setSetAside(true)));
                reviewedAt = System.nanoTime();
            }
        } catch (IOException e) {
            LOG.log(Level.DEBUG, () -> "Re-layout has to wait: " + e.getMessage());
        }
        return false;
    }

    private RelayoutOffer take(FindRelayouts.Builder find) throws IOException, InterruptedException {
        RelayoutOffer offer = await(cluster.get()
                        .metadata()
                        .ask(MetadataRequest.newBuilder().setFindRelayouts(find)))
                .getRelayoutOffer();
        for (long inode : offer.getFilesList()) {
            if (moving.add(inode)) {
                room.acquire();
                threads.execute(() -> {
                    try {
                        move(inode);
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

    private void move(long inode) throws IOException {
        ShardLink shard = ShardLink.open(cluster.get().backend());
        try (FileMove move = new FileMove(shard, inode, this::leads)) {
            move.run();
        } catch (CairnException e) {
            if (!isPassing(e)) {
                shard.ask(MetadataRequest.newBuilder()
                        .setFailRelayout(
                                FailRelayout.newBuilder().setInode(inode).setReason(e.getMessage())));
            }
            throw e;
        }
    }

    private static long lastOf(RelayoutOffer offer) {
        return offer.getFilesCount() == 0 ? 0 : offer.getFilesList().getLast();
    }
}
