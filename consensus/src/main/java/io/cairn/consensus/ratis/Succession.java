package io.cairn.consensus.ratis;

import io.cairn.consensus.LeadershipListener;
import io.cairn.consensus.disk.GroupMemory;
import io.cairn.consensus.leader.Leader;
import io.cairn.consensus.leader.Store;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives the owner a {@link Leader} for each term in which Ratis makes this member lead, and never two for one term: a
 * leader that cannot go on ends the term. Any thread may call it; its state is confined to the owner's executor.
 */
final class Succession implements Replica.Observer {
    private static final Logger LOG = LoggerFactory.getLogger(Succession.class);

    private final RaftServer.Division division;
    private final Requests requests;
    private final Store store;
    private final GroupMemory memory;
    private final EarlierLease earlierLease;
    private final Executor executor;
    private final LeadershipListener listener;
    private @Nullable Leader leader;
    private long lastTermLed;

    Succession(
            RaftServer.Division division,
            Requests requests,
            Store store,
            GroupMemory memory,
            EarlierLease earlierLease,
            Executor executor,
            LeadershipListener listener) {
        this.division = division;
        this.requests = requests;
        this.store = store;
        this.memory = memory;
        this.earlierLease = earlierLease;
        this.executor = executor;
        this.listener = listener;
    }

    @Override
    public void roleChanged() {
        post(this::followRatis);
    }

    @Override
    public void committed(long term) {
        post(() -> {
            if (leader != null && leader.term() == term) {
                leader.committed();
            }
        });
    }

    /** Runs a change on the executor, provided that this member leads. */
    CompletableFuture<Void> asLeader(Supplier<CompletableFuture<Void>> change) {
        return CompletableFuture.allOf().thenComposeAsync(_ -> leader == null ? notLeading() : change.get(), executor);
    }

    private CompletableFuture<Void> notLeading() {
        return CompletableFuture.failedFuture(
                new IllegalStateException(division.getId() + " does not lead the group. Ask its leader."));
    }

    /** Stops answering, says so in the log, and makes the successor stand. Only within {@link #asLeader}. */
    CompletableFuture<Void> handOver(String successor) {
        long term = lastTermLed;
        depose();
        return requests.append(Entry.resignation(term))
                .thenComposeAsync(_ -> requests.stepDown(successor), executor)
                .whenComplete((_, failure) -> abandonOnFailure(term, failure));
    }

    private void followRatis() {
        long term = division.getInfo().getCurrentTerm();
        boolean leads = leadsIn(term);
        if (leader != null && (!leads || leader.term() != term)) {
            depose();
        }
        if (leads && term > lastTermLed) {
            long wait = isAlone() ? 0 : earlierLease.remainingNanos();
            if (wait > 0) {
                CompletableFuture.delayedExecutor(wait, TimeUnit.NANOSECONDS, this::post)
                        .execute(this::followRatis);
            } else {
                lastTermLed = term;
                leader = new Leader(
                        term, store, changes -> append(term, changes), executor, System::nanoTime, memory::shareOf);
                listener.gained(leader);
            }
        }
    }

    /** Ready means that every entry of earlier terms is applied. */
    private boolean leadsIn(long term) {
        DivisionInfo info = division.getInfo();
        return info.isAlive() && info.isLeader() && info.isLeaderReady() && info.getCurrentTerm() == term;
    }

    /** A member is alone only if it founded the group alone, or removed the others while it held the lease. */
    private boolean isAlone() {
        return division.getRaftConf().getAllPeers().size() == 1;
    }

    private void append(long term, ByteBuffer changes) {
        var _ = requests.append(Entry.batch(term, changes))
                .whenComplete((_, failure) -> abandonOnFailure(term, failure));
    }

    private void abandonOnFailure(long term, @Nullable Throwable failure) {
        if (failure == null) {
            return;
        }
        post(() -> {
            if (term == lastTermLed) {
                depose();
            }
            if (leadsIn(term)) {
                LOG.warn("{} gives up leading: {}", division.getMemberId(), failure.toString());
                var _ = requests.stepDown(null);
            }
        });
    }

    private void depose() {
        Leader deposed = leader;
        if (deposed != null) {
            leader = null;
            deposed.depose();
            listener.lost();
        }
    }

    /** Runs a task on the executor, unless that has shut down. */
    void post(Runnable task) {
        try {
            executor.execute(task);
        } catch (RejectedExecutionException e) {
            LOG.debug("The owner of {} has shut down, so there is nobody to tell", division.getMemberId(), e);
        }
    }
}
