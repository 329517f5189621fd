package io.cairn.consensus.ratis;

import static java.util.Objects.requireNonNull;

import io.cairn.consensus.disk.Checkpoints;
import io.cairn.consensus.disk.GroupDirectory;
import io.cairn.consensus.disk.RaftFiles;
import io.cairn.consensus.disk.RocksOptions;
import io.cairn.consensus.disk.RocksStore;
import io.cairn.consensus.leader.Store;
import io.cairn.consensus.rpc.Followers;
import io.cairn.consensus.rpc.LocalMember;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto.SnapshotChunkProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotResult;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.util.LifeCycle;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The state machine that Ratis drives: it applies committed entries to the store. Checkpoints are taken in the
 * background rather than by Ratis, which would stop applying, and so committing, meanwhile.
 */
final class Replica extends BaseStateMachine implements LocalMember {
    /** Told on Ratis's threads, which it must not block. */
    interface Observer {
        void roleChanged();

        /** This member leads, and a batch of the given term is committed. Those before it are in the store. */
        void committed(long term);
    }

    private static final Logger LOGGER = LoggerFactory.getLogger(Replica.class);

    /** The log between checkpoints, which bounds the time to restart. Each entry counts as a little more than it is. */
    private static final long CHECKPOINT_BYTES = 16 << 20;

    private static final int ENTRY_OVERHEAD = 256;

    private final ExecutorService background;
    private final RocksStore store;
    private final Checkpoints checkpoints;
    private final Followers followers;
    private final EarlierLease earlierLease;
    private final AtomicBoolean checkpointing = new AtomicBoolean();
    private volatile @Nullable Observer observer;
    private volatile RaftServer.@Nullable Division division;
    private volatile @Nullable RaftFiles files;
    private volatile boolean paused;
    private @Nullable SnapshotChunkProto installing;
    private long bytesSinceCheckpoint;

    Replica(GroupDirectory directory, RocksOptions options, Followers followers, EarlierLease earlierLease) {
        // At most a checkpoint and a sweep wait here.
        this.background = new ThreadPoolExecutor(
                0,
                1,
                1,
                TimeUnit.MINUTES,
                new LinkedBlockingQueue<>(),
                Thread.ofPlatform()
                        .name(directory.root().getFileName() + "-upkeep")
                        .daemon()
                        .factory(),
                new ThreadPoolExecutor.DiscardPolicy());
        this.store = new RocksStore(directory.state(), options, background);
        this.checkpoints = new Checkpoints(directory.checkpoints(), store);
        this.followers = followers;
        this.earlierLease = earlierLease;
    }

    Store store() {
        return store;
    }

    void observe(Observer observer) {
        this.observer = observer;
        observer.roleChanged();
    }

    /** Ratis has locked the directory, and not yet read the log. */
    @Override
    public void initialize(RaftServer server, RaftGroupId group, RaftStorage storage) throws IOException {
        super.initialize(server, group, storage);
        division = server.getDivision(group);
        files = new RaftFiles(storage.getStorageDir());
        checkpoints.load();
        reinitialize();
        files().recover(getLastAppliedTermIndex().getIndex());
    }

    @Override
    public void reinitialize() throws IOException {
        setLastAppliedTermIndex(checkpoints.restoreLatest());
        earlierLease.setHeld(checkpoints.latest() != null);
        bytesSinceCheckpoint = 0;
        paused = false;
    }

    @Override
    public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
        LogEntryProto logged = transaction.getLogEntry();
        TermIndex position = TermIndex.valueOf(logged);
        Entry entry = Entry.decode(logged.getStateMachineLogEntry().getLogData());
        // A batch that was held up while its leader lost office and regained it has not seen the terms in between.
        if (entry.term() == logged.getTerm()) {
            earlierLease.setHeld(entry.holdsLease());
            Observer told = observer;
            if (told != null && transaction.getClientRequest() != null) {
                told.committed(entry.term());
            }
            store.apply(entry.changes(), position);
            checkpointIfDue(entry.changes().remaining());
        }
        updateLastAppliedTermIndex(position);
        return CompletableFuture.completedFuture(Message.EMPTY);
    }

    private void checkpointIfDue(int bytes) {
        bytesSinceCheckpoint += bytes + ENTRY_OVERHEAD;
        if (bytesSinceCheckpoint >= CHECKPOINT_BYTES && checkpointing.compareAndSet(false, true)) {
            bytesSinceCheckpoint = 0;
            background.execute(this::checkpoint);
        }
    }

    private void checkpoint() {
        try {
            checkpoints.take();
            files().syncNames();
            var _ = division().getRaftLog().purge(checkpoints.trim(followers.slowestIndex()));
        } catch (IOException | RuntimeException e) {
            LOGGER.error(
                    "{} cannot take a checkpoint; its log grows until it can",
                    division().getMemberId(),
                    e);
        } finally {
            checkpointing.set(false);
        }
    }

    @Override
    public @Nullable SnapshotInfo getLatestSnapshot() {
        return checkpoints.latest();
    }

    @Override
    public InstallSnapshotReplyProto install(InstallSnapshotRequestProto request) throws IOException {
        earlierLease.entriesReceived();
        SnapshotChunkProto piece = request.getSnapshotChunk();
        installing = piece;
        try {
            InstallSnapshotReplyProto reply = division().getRaftServer().installSnapshot(request);
            if (reply.getResult() == InstallSnapshotResult.SUCCESS && piece.getDone()) {
                files().forgetTransfers();
            } else if (reply.getResult() == InstallSnapshotResult.SUCCESS && piece.getRequestIndex() == 0) {
                files().forgetTransfersExcept(piece.getRequestId());
            }
            return reply;
        } finally {
            installing = null;
        }
    }

    /** Called within {@link #install} once a checkpoint is whole, and before Ratis drops the log that it replaces. */
    @Override
    public void pause() {
        SnapshotChunkProto last = requireNonNull(installing);
        try {
            files().syncNames();
            checkpoints.adopt(files().transferDirectory(last.getRequestId()), last.getTotalSize());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        paused = true;
    }

    @Override
    public LifeCycle.State getLifeCycleState() {
        return paused ? LifeCycle.State.PAUSED : LifeCycle.State.RUNNING;
    }

    @Override
    public void receivingEntries() {
        earlierLease.entriesReceived();
    }

    @Override
    public void campaigning() throws IOException {
        Settings.takeTimeOverElections(division().getRaftServer().getProperties());
        syncVote();
    }

    @Override
    public void syncVote() throws IOException {
        files().syncNames();
    }

    /** Called just before each sync of the log. */
    @Override
    public CompletableFuture<Void> flush(long index) {
        try {
            files().syncNewSegment();
            return CompletableFuture.allOf();
        } catch (IOException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    @Override
    public CompletableFuture<Void> truncate(long index) {
        files().truncated();
        return CompletableFuture.allOf();
    }

    @Override
    public void notifyLogFailed(Throwable cause, LogEntryProto entry) {
        LOGGER.error(
                "{} cannot write its log, and stops until its node restarts",
                division().getMemberId(),
                cause);
        Thread.ofPlatform().daemon().start(division()::close);
    }

    @Override
    public void notifyLeaderReady() {
        roleChanged();
    }

    @Override
    public void notifyNotLeader(Collection<TransactionContext> pending) {
        roleChanged();
    }

    private void roleChanged() {
        Observer told = observer;
        if (told != null) {
            told.roleChanged();
        }
    }

    /** Closes the store, once Ratis has stopped. */
    void release() {
        background.close();
        store.close();
    }

    private RaftServer.Division division() {
        return requireNonNull(division);
    }

    private RaftFiles files() {
        return requireNonNull(files);
    }
}
