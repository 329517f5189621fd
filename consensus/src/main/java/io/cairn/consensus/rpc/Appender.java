package io.cairn.consensus.rpc;

import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.rpc.CallId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.leader.LogAppenderBase;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends the log to one follower, one request at a time. If the next commit needs this follower, a new entry leaves on
 * the thread that appended it, and the reply is handled on the thread that received it.
 *
 * <p>All else is left to a thread that ticks while the log grows: heartbeats, time-outs, catching up, and the entries
 * that the majority does not need. A follower outside the majority thus syncs once a tick, not once a commit, and takes
 * the place of one that stalls within a tick.
 */
final class Appender extends LogAppenderBase {
    private static final Logger LOGGER = LoggerFactory.getLogger(Appender.class);
    private static final Duration TICK = Duration.ofMillis(5);
    private static final Duration HEARTBEAT = Duration.ofMillis(100);

    /**
     * How long a follower that owes a reply still counts as heard. Ratis deposes a leader that has heard no majority
     * for one election time-out, which syncs on busy disks can outlast.
     */
    private static final Duration SYNC_GRACE = Duration.ofMillis(700);

    /** A follower that is further behind may need entries from disk, which is no work for an event loop. */
    private static final int NEAR_ENTRIES = 64;

    private final Outbox outbox;
    private final Followers followers;
    private final LocalMember member;
    private final AppendRequests requests;
    private final AtomicBoolean busy = new AtomicBoolean();
    private final Semaphore alarm = new Semaphore(0);
    private volatile @Nullable CompletableFuture<byte[]> lastCall;
    private volatile boolean ticking = true;
    private volatile boolean failing;

    /** The commit index as of the last tick. Hearing of commits no more often, the follower applies many at a go. */
    private volatile long sharedCommit = RaftLog.INVALID_LOG_INDEX;

    Appender(
            RaftServer.Division server,
            LeaderState state,
            FollowerInfo follower,
            Outbox outbox,
            Followers followers,
            LocalMember member) {
        super(server, state, follower);
        this.outbox = outbox;
        this.followers = followers;
        this.member = member;
        this.requests = new AppendRequests(server, follower);
    }

    @Override
    public void notifyLogAppender() {
        if (isRunning() && hasAppendEntries()) {
            if (isUrgent() && busy.compareAndSet(false, true)) {
                send();
            }
            if (!ticking) {
                alarm.release();
            }
        }
    }

    private boolean isUrgent() {
        long matched = getFollower().getMatchIndex();
        return !failing
                && matched + 1 == getFollower().getNextIndex()
                && getRaftLog().getNextIndex() - matched <= NEAR_ENTRIES
                && followers.isInFastestMajority(this);
    }

    @Override
    public void run() throws InterruptedException {
        followers.add(this);
        try {
            long seen = RaftLog.INVALID_LOG_INDEX;
            while (isRunning()) {
                long next = getRaftLog().getNextIndex();
                tick(next == seen);
                pause(next == seen, next);
                seen = next;
            }
        } finally {
            followers.remove(this);
            cancelLastCall();
        }
    }

    private void tick(boolean quiet) {
        sharedCommit = getRaftLog().getLastCommittedIndex();
        if (!busy.compareAndSet(false, true)) {
            awaitReply();
            return;
        }
        SnapshotInfo checkpoint = shouldInstallSnapshot();
        if (checkpoint != null && !failing) {
            install(checkpoint);
        } else if (failing || hasAppendEntries() || getHeartbeatWaitTimeMs() <= 0 || (quiet && lacksCommit())) {
            send();
        } else {
            busy.set(false);
            notifyLogAppender();
        }
    }

    private void awaitReply() {
        long waited = getFollower().getLastRpcSendTime().elapsedTimeMs();
        if (waited > Outbox.TIMEOUT.toMillis()) {
            cancelLastCall();
        } else if (waited < SYNC_GRACE.toMillis() && !failing) {
            getFollower().updateLastRpcResponseTime();
        }
    }

    private boolean lacksCommit() {
        return getFollower().getCommitIndex() < sharedCommit;
    }

    private void pause(boolean quiet, long next) throws InterruptedException {
        if (quiet && !failing && !hasAppendEntries()) {
            ticking = false;
            if (getRaftLog().getNextIndex() == next) {
                long wait = busy.get() ? HEARTBEAT.toMillis() : Math.max(1, getHeartbeatWaitTimeMs());
                boolean _ = alarm.tryAcquire(wait, TimeUnit.MILLISECONDS);
            }
            ticking = true;
            alarm.drainPermits();
        } else {
            Thread.sleep(failing ? Outbox.RETRY : TICK);
        }
    }

    @Override
    public long getHeartbeatWaitTimeMs() {
        return HEARTBEAT.toMillis() - getFollower().getLastRpcSendTime().elapsedTimeMs();
    }

    /** The caller has set {@code busy}, which the reply clears. */
    private void send() {
        try {
            getFollower().updateLastRpcSendTime(false);
            // A follower that is failing is only probed, so that entries do not pile up on their way to it.
            AppendEntriesRequestProto request =
                    requests.next(this, failing ? 0 : AppendRequests.MOST_ENTRIES, sharedCommit);
            CompletableFuture<byte[]> call = outbox.send(Envelope.Kind.APPEND, request.getServerRequest(), request);
            lastCall = call;
            var _ = call.whenComplete((reply, failure) -> answered(request, reply, failure));
        } catch (IOException | RuntimeException e) {
            failed(e);
        }
    }

    private void answered(AppendEntriesRequestProto request, byte[] reply, @Nullable Throwable failure) {
        if (failure != null) {
            failed(failure);
            return;
        }
        try {
            handle(request, AppendEntriesReplyProto.parseFrom(reply));
            succeeded();
        } catch (IOException | RuntimeException e) {
            failed(e);
        }
    }

    private void handle(AppendEntriesRequestProto request, AppendEntriesReplyProto reply) throws IOException {
        FollowerInfo follower = getFollower();
        follower.updateLastRpcResponseTime();
        follower.updateCommitIndex(reply.getFollowerCommit());
        long first = request.getEntriesCount() == 0
                ? RaftLog.INVALID_LOG_INDEX
                : request.getEntries(0).getIndex();
        switch (reply.getResult()) {
            case SUCCESS -> {
                if (request.getEntriesCount() > 0) {
                    matched(request.getEntries(request.getEntriesCount() - 1));
                }
            }
            case INCONSISTENCY -> follower.setNextIndex(getNextIndexForInconsistency(first, reply.getNextIndex()));
            case NOT_LEADER -> {
                onFollowerTerm(reply.getTerm());
                throw new IOException("the follower is in term " + reply.getTerm());
            }
            case UNRECOGNIZED -> throw new IOException("unknown result " + reply.getResultValue());
        }
    }

    private void matched(LogEntryProto last) {
        getFollower().updateMatchIndex(last.getIndex());
        getFollower().updateNextIndex(last.getIndex() + 1);
        // Raft's rule for committing, which Ratis would reach only two thread hops later.
        if (last.getTerm() == requests.term()
                && followers.majorityHolds(this, last.getIndex())
                && requests.isCurrent(this)) {
            member.committed(last);
        }
        getLeaderState().onFollowerSuccessAppendEntries(getFollower());
    }

    private void install(SnapshotInfo checkpoint) {
        try {
            CheckpointSender.send(this, checkpoint);
            succeeded();
        } catch (IOException | RuntimeException e) {
            failed(e);
        }
    }

    private void succeeded() {
        if (failing) {
            failing = false;
            LOGGER.info("{}: the follower answers again", this);
        }
        busy.set(false);
        notifyLogAppender();
    }

    private void failed(Throwable cause) {
        if (!failing && isRunning()) {
            LOGGER.warn("{}: cannot replicate, and will keep trying: {}", this, cause.toString());
        }
        failing = true;
        busy.set(false);
    }

    private void cancelLastCall() {
        CompletableFuture<byte[]> call = lastCall;
        if (call != null) {
            call.cancel(false);
        }
    }

    @Override
    public long getCallId() {
        return CallId.get();
    }

    @Override
    public Comparator<Long> getCallIdComparator() {
        return CallId.getComparator();
    }
}
