package io.cairn.metadata;

import static io.cairn.protocol.wire.ErrorCode.NOT_LEADER;

import io.cairn.consensus.Group;
import io.cairn.consensus.Leadership;
import io.cairn.consensus.LeadershipListener;
import io.cairn.metadata.access.Audiences;
import io.cairn.metadata.host.Loop;
import io.cairn.metadata.scope.Job;
import io.cairn.metadata.session.Request;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.stored.Answer;
import io.cairn.metadata.tree.Reads;
import io.cairn.protocol.auth.Audience;
import io.cairn.protocol.watch.Events;
import io.cairn.protocol.wire.Failure;
import io.cairn.protocol.wire.ShardLoad;
import io.cairn.protocol.wire.Shed;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends each request to the current term, holds it until there is room, or points its caller to the leader. */
final class Gate implements LeadershipListener {
    static final int MAX_WAITING = 16_384;
    private static final long MAX_WAITING_BYTES = 32 << 20;
    private static final Logger LOG = LoggerFactory.getLogger(Gate.class);

    private final MetadataShard.Settings settings;
    private final Group group;
    private final Loop loop;
    private final Runnable onChores;
    private final StaleReads staleReads;

    private final Queue<Request> waiting = new ArrayDeque<>();
    private long waitingBytes;
    private boolean drainScheduled;
    private @Nullable Term term;
    private volatile @Nullable ShardLoad load;
    /** Why this member, though it leads, cannot serve. */
    private @Nullable Answer unusable;

    Gate(MetadataShard.Settings settings, Group group, Loop loop, Runnable onChores) {
        this.settings = settings;
        this.group = group;
        this.loop = loop;
        this.onChores = onChores;
        this.staleReads = new StaleReads(settings, group, this::notLeader);
    }

    void admit(Request request) {
        Audience audience = Audiences.of(request.message());
        if (!audience.includes(request.identity())) {
            request.respond()
                    .accept(Answer.newBuilder().setFailure(audience.refusal()).build());
            return;
        }
        Answer stale =
                request.message().getStaleOk() && Reads.includes(request.message()) ? staleReads.answer(request) : null;
        if (stale != null) {
            request.respond().accept(stale);
        } else if (waiting.isEmpty() && !mustWait()) {
            pass(request);
        } else if (waiting.size() < MAX_WAITING && waitingBytes < MAX_WAITING_BYTES) {
            waiting.add(request);
            waitingBytes += request.message().getSerializedSize();
        } else {
            request.respond().accept(Refusal.overloaded().answer());
        }
    }

    /** As {@link Errands#run}. It fails if this member does not lead. */
    void run(Job job, Consumer<Boolean> done) {
        if (term == null) {
            done.accept(false);
        } else {
            term.run(job, done);
        }
    }

    /** Any thread may ask. */
    Optional<ShardLoad> load() {
        return Optional.ofNullable(load);
    }

    void order(Shed order) {
        if (term != null) {
            term.mover().order(order);
        }
    }

    /** Called each second, to measure the load and to sweep. */
    void balance() {
        try {
            ShardLoad measured = term == null ? null : term.mover().tick();
            load = term == null ? null : measured;
        } catch (RuntimeException e) {
            LOG.error("Shard {} could not measure its load; it will try again", settings.id(), e);
        }
    }

    /** Called each second. */
    void tick() {
        try {
            drain();
            if (term != null) {
                term.tick();
            }
        } catch (RuntimeException e) {
            LOG.error("The background work of shard {} failed; it will be tried again", settings.id(), e);
        }
    }

    @Override
    public void gained(Leadership leadership) {
        try {
            term = Term.begin(
                    settings, leadership, loop, new Term.Host(onChores, this::scheduleDrain, this::notLeader));
            Events.ELECTION.info(settings.node() + " now leads metadata shard " + settings.id());
        } catch (Refusal refusal) {
            LOG.error("Shard {} cannot serve: {}", settings.id(), refusal.getMessage());
            unusable = refusal.answer();
        } catch (RuntimeException e) {
            unusable = Refusal.unexpected(e).answer();
        }
        drain();
    }

    @Override
    public void lost() {
        Term ended = term;
        load = null;
        term = null;
        unusable = null;
        if (ended != null) {
            ended.end();
        }
        drain();
    }

    /** A member that has won its election is told so only once the last leader's lease has run out. */
    private boolean mustWait() {
        if (term != null) {
            return term.isCongested();
        }
        return unusable == null
                && group.leader().filter(settings.node()::equals).isPresent();
    }

    private void pass(Request request) {
        if (term != null) {
            term.serve(request);
        } else {
            request.respond().accept(unusable == null ? notLeader() : unusable);
        }
    }

    private void scheduleDrain() {
        if (!waiting.isEmpty() && !drainScheduled) {
            drainScheduled = true;
            loop.execute(this::drain);
        }
    }

    private void drain() {
        drainScheduled = true; // Keeps what is answered inline from scheduling another.
        while (!waiting.isEmpty() && !mustWait()) {
            Request request = waiting.remove();
            waitingBytes -= request.message().getSerializedSize();
            pass(request);
        }
        drainScheduled = false;
    }

    private Answer notLeader() {
        return Answer.newBuilder()
                .setFailure(Failure.newBuilder()
                        .setCode(NOT_LEADER)
                        .setMessage(settings.node() + " does not lead metadata shard " + settings.id())
                        .setLeader(group.leader().orElse("")))
                .build();
    }
}
