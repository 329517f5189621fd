package io.cairn.consensus.ratis;

import static java.util.Objects.requireNonNull;

import io.cairn.consensus.disk.Checkpoints;
import io.cairn.consensus.disk.GroupDirectory;
import io.cairn.consensus.disk.GroupMemory;
import io.cairn.consensus.disk.RaftFiles;
import io.cairn.consensus.disk.RocksStore;
import io.cairn.consensus.rpc.Followers;
import io.cairn.consensus.rpc.LocalMember;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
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
import org.apache.ratis.util.function.CheckedRunnable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The state machine that Ratis drives: it applies committed entries to the store, and installs checkpoints. */
final class Replica extends BaseStateMachine implements LocalMember {
    /** Told on Ratis's threads, which it must not block. */
    interface Observer {
        void roleChanged();

        /** This member leads, and a batch of the given term is committed. Those before it are in the store. */
        void committed(long term);
    }

    private static final Logger LOGGER = LoggerFactory.getLogger(Replica.class);

    private final Upkeep upkeep;
    private final RocksStore store;
    private final Checkpoints checkpoints;
    private final Followers followers;
    private final EarlierLease earlierLease;
    private final Consumer<Throwable> onStopped;
    private final AtomicLong announced = new AtomicLong();
    private volatile @Nullable Observer observer;
    private volatile RaftServer.@Nullable Division division;
    private volatile @Nullable RaftFiles files;
    private volatile boolean paused;
    private @Nullable SnapshotChunkProto installing;

    Replica(
            GroupDirectory directory,
            GroupMemory memory,
            Followers followers,
            EarlierLease earlierLease,
            Consumer<Throwable> onStopped) {
        this.upkeep = new Upkeep(String.valueOf(directory.root().getFileName()), memory, this::checkpoint);
        this.store = new RocksStore(directory.state(), memory.options(), upkeep);
        this.checkpoints = new Checkpoints(directory.checkpoints(), store);
        this.followers = followers;
        this.earlierLease = earlierLease;
        this.onStopped = onStopped;
    }

    RocksStore store() {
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
        orStop(() -> setLastAppliedTermIndex(checkpoints.restoreLatest()));
        earlierLease.setHeld(checkpoints.latest() != null);
        paused = false;
    }

    @Override
    public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
        LogEntryProto logged = transaction.getLogEntry();
        TermIndex position = TermIndex.valueOf(logged);
        Entry entry = Entry.of(logged);
        // A batch that was held up while its leader lost office and regained it has not seen the terms in between.
        if (entry.term() == logged.getTerm()) {
            earlierLease.setHeld(entry.holdsLease());
            if (transaction.getClientRequest() != null) {
                announce(position.getIndex(), entry.term());
            }
            orStop(() -> store.apply(entry.changes(), position));
            upkeep.applied(entry.changes().remaining());
        }
        updateLastAppliedTermIndex(position);
        return CompletableFuture.completedFuture(Message.EMPTY);
    }

    @Override
    public void committed(LogEntryProto logged) {
        boolean earlierAreStored = getLastAppliedTermIndex().getIndex() >= logged.getIndex() - 1;
        if (earlierAreStored
                && logged.hasStateMachineLogEntry()
                && Entry.of(logged).term() == logged.getTerm()) {
            announce(logged.getIndex(), logged.getTerm());
        }
    }

    /** Tells the observer once of each batch, whether a follower's reply or the applying thread comes first. */
    private void announce(long index, long term) {
        Observer told = observer;
        if (told != null && announced.getAndAccumulate(index, Math::max) < index) {
            told.committed(term);
        }
    }

    private void checkpoint() throws IOException {
        checkpoints.take();
        files().syncNames();
        var _ = division().getRaftLog().purge(checkpoints.trim(followers.slowestIndex()));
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
    public boolean isCandidate() {
        return division().getInfo().isCandidate();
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
        onStopped.accept(cause);
    }

    /** For work whose failure makes Ratis close the member. */
    private <E extends Exception> void orStop(CheckedRunnable<E> work) throws E {
        try {
            work.run();
        } catch (Exception e) {
            onStopped.accept(e);
            throw e;
        }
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
        upkeep.close();
        store.close();
    }

    private RaftServer.Division division() {
        return requireNonNull(division);
    }

    private RaftFiles files() {
        return requireNonNull(files);
    }
}
