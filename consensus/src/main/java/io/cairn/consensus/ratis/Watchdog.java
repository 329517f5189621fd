package io.cairn.consensus.ratis;

import io.cairn.consensus.rpc.Followers;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.FollowerInfo;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a leader give way when its disk hangs, which stops its commits but not its heartbeats. It acts only if the
 * followers would do better, so a load that slows every member moves nothing. It counts checks rather than time, so a
 * pause of the whole process counts once.
 */
final class Watchdog implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Watchdog.class);
    private static final long CHECK_MILLIS = 100;

    /** How long the leader may apply nothing while a majority of other members has synced more. */
    private static final int MOST_STALLED_CHECKS = 15;

    /** How long the owner's executor, on which the store is read, may keep a task waiting. */
    private static final int MOST_BLOCKED_CHECKS = 25;

    private final RaftServer.Division division;
    private final Followers followers;
    private final Requests requests;
    private final ScheduledExecutorService timer;
    private volatile boolean awaitingOwner;
    private long lastApplied;
    private int stalledChecks;
    private int blockedChecks;

    Watchdog(RaftServer.Division division, Followers followers, Requests requests) {
        this.division = division;
        this.followers = followers;
        this.requests = requests;
        this.timer = Executors.newSingleThreadScheduledExecutor(Thread.ofPlatform()
                .name(division.getMemberId() + "-watchdog")
                .daemon()
                .factory());
    }

    void start(Executor owner) {
        var _ = timer.scheduleWithFixedDelay(() -> check(owner), CHECK_MILLIS, CHECK_MILLIS, TimeUnit.MILLISECONDS);
    }

    private void check(Executor owner) {
        List<FollowerInfo> majority = followers.majorityWithoutLeader(division.getRaftConf());
        stalledChecks =
                !majority.isEmpty() && isStalledBefore(majority.getLast().getMatchIndex()) ? stalledChecks + 1 : 0;
        blockedChecks = !majority.isEmpty() && isBlocked(owner) ? blockedChecks + 1 : 0;
        if (stalledChecks >= MOST_STALLED_CHECKS || blockedChecks >= MOST_BLOCKED_CHECKS) {
            stalledChecks = 0;
            blockedChecks = 0;
            giveWayTo(majority.getFirst().getId().toString());
        }
    }

    private boolean isStalledBefore(long index) {
        long before = lastApplied;
        lastApplied = division.getInfo().getLastAppliedIndex();
        return lastApplied == before && lastApplied < index;
    }

    private boolean isBlocked(Executor owner) {
        if (awaitingOwner) {
            return true;
        }
        awaitingOwner = true;
        owner.execute(() -> awaitingOwner = false);
        return false;
    }

    /** With no resignation, which would need the disk: the successor waits out whatever is left of the lease. */
    private void giveWayTo(String successor) {
        LOG.warn("{} makes no progress, and gives way to {}. Check its disk.", division.getMemberId(), successor);
        var _ = requests.stepDown(successor).exceptionallyCompose(_ -> requests.stepDown(null));
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
