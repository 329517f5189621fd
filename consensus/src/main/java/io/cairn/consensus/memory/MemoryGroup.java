package io.cairn.consensus.memory;

import static java.util.Objects.requireNonNull;

import io.cairn.consensus.Group;
import io.cairn.consensus.LeadershipListener;
import io.cairn.consensus.Reader;
import io.cairn.consensus.leader.Leader;
import io.cairn.consensus.leader.StoreReader;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A group with no disk, network or thread, in which nothing happens until its driver says so. Drive it from the
 * executor given to {@link #start}, which may be {@code Runnable::run}.
 *
 * <pre>{@code
 * MemoryGroup group = new MemoryGroup("node1", clock::nanos);
 * group.start(Runnable::run, shard);
 * group.elect();           // shard.gained(leadership)
 * shard.mkdir(...);        // decided, and in flight
 * group.commitAll();       // its callback runs
 * group.depose();          // shard.lost()
 * }</pre>
 *
 * <p>As in a real group, a read waits for a commit when the lease has lapsed, and a new leader has no lease.
 */
public final class MemoryGroup implements Group {
    private final MemoryStore store = new MemoryStore();
    private final Set<String> members = new ConcurrentSkipListSet<>();
    private final String self;
    private final LongSupplier nanoClock;
    private @Nullable Executor executor;
    private @Nullable LeadershipListener listener;
    private volatile @Nullable Leader leader;
    private @Nullable ByteBuffer uncommitted;
    private boolean automatic;
    private long term;

    public MemoryGroup(String self, LongSupplier nanoClock) {
        this.self = self;
        this.nanoClock = nanoClock;
        members.add(self);
    }

    /** A group that leads as soon as it is started, and commits each batch by itself in a task on its executor. */
    public static MemoryGroup automatic(String self, LongSupplier nanoClock) {
        MemoryGroup group = new MemoryGroup(self, nanoClock);
        group.automatic = true;
        return group;
    }

    /** May be called again while deposed, to stand for a restarted process. */
    @Override
    public void start(Executor executor, LeadershipListener listener) {
        this.executor = executor;
        this.listener = listener;
        if (automatic) {
            executor.execute(this::elect);
        }
    }

    /** Starts a new term, deposing the current leader if there is one. */
    public void elect() {
        depose();
        Executor tasks = requireNonNull(executor, "the group has not been started");
        Leader elected = new Leader(++term, store, changes -> append(changes, tasks), tasks, nanoClock);
        leader = elected;
        requireNonNull(listener).gained(elected);
    }

    private void append(ByteBuffer changes, Executor tasks) {
        uncommitted = changes;
        if (automatic) {
            tasks.execute(this::commitNext);
        }
    }

    /** Commits the batch that is in the log and runs its callbacks. Returns false if there is none. */
    public boolean commitNext() {
        if (!applyUncommitted()) {
            return false;
        }
        requireNonNull(leader).committed();
        return true;
    }

    /** Commits batches until the log has none. */
    public void commitAll() {
        boolean more = true;
        while (more) {
            more = commitNext();
        }
    }

    /** Ends the leadership, if there is one. Every uncommitted batch is dropped. */
    public void depose() {
        Leader deposed = leader;
        leader = null;
        uncommitted = null;
        if (deposed != null) {
            deposed.depose();
            requireNonNull(listener).lost();
        }
    }

    /** Ends the leadership, but the batch in the log survives, though its callers are told that leadership was lost. */
    public void deposeAfterReplicating() {
        applyUncommitted();
        depose();
    }

    private boolean applyUncommitted() {
        if (uncommitted == null) {
            return false;
        }
        store.apply(uncommitted);
        uncommitted = null;
        return true;
    }

    @Override
    public Optional<String> leader() {
        return leader == null ? Optional.empty() : Optional.of(self);
    }

    @Override
    public Set<String> members() {
        return Set.copyOf(members);
    }

    @Override
    public Reader staleReader() {
        return new StoreReader(store);
    }

    @Override
    public CompletableFuture<Void> addMember(String member) {
        return asLeader(() -> members.add(member));
    }

    @Override
    public CompletableFuture<Void> removeMember(String member) {
        return asLeader(() -> members.remove(member));
    }

    @Override
    public CompletableFuture<Void> transferLeadership(String member) {
        return asLeader(() -> requireNonNull(executor).execute(this::depose));
    }

    private CompletableFuture<Void> asLeader(Runnable change) {
        return leader == null
                ? CompletableFuture.failedFuture(new IllegalStateException(self + " does not lead the group"))
                : CompletableFuture.runAsync(change, Runnable::run);
    }
}
