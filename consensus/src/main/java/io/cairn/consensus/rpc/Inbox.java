package io.cairn.consensus.rpc;

import java.io.IOException;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;
import org.apache.ratis.util.function.CheckedSupplier;

/**
 * Handles one member's requests strictly in turn, each until its entries are synced. Left to itself, Ratis could grant
 * a vote between accepting entries and appending them, or acknowledge a repeated entry that is not yet on disk.
 *
 * <p>Entries from the known leader are handed to the log on the caller's thread. Whatever may block goes to a worker.
 */
public final class Inbox implements AutoCloseable {
    private static final int MOST_WAITING = 16;

    private final Semaphore turn = new Semaphore(1);
    private final RaftServer server;
    private final DivisionInfo info;
    private final LocalMember member;
    private final ExecutorService worker;

    public Inbox(RaftServer.Division division, LocalMember member) {
        this.server = division.getRaftServer();
        this.info = division.getInfo();
        this.member = member;
        this.worker = new ThreadPoolExecutor(
                0,
                1,
                1,
                TimeUnit.MINUTES,
                new ArrayBlockingQueue<>(MOST_WAITING),
                Thread.ofPlatform()
                        .name(division.getMemberId() + "-inbox")
                        .daemon()
                        .factory());
    }

    /**
     * Returns the reply to come.
     *
     * @throws java.util.concurrent.RejectedExecutionException if too many requests wait
     */
    public CompletableFuture<byte[]> receive(Envelope envelope) throws IOException {
        return switch (envelope.kind()) {
            case APPEND -> append(envelope.parse(AppendEntriesRequestProto.parser()));
            case VOTE -> onWorker(() -> server.requestVote(envelope.parse(RequestVoteRequestProto.parser())));
            case INSTALL -> onWorker(() -> member.install(envelope.parse(InstallSnapshotRequestProto.parser())));
            case TAKE_OVER ->
                onWorker(() -> server.startLeaderElection(envelope.parse(StartLeaderElectionRequestProto.parser())));
        };
    }

    private CompletableFuture<byte[]> append(AppendEntriesRequestProto request) throws IOException {
        if (request.getEntriesCount() > 0) {
            member.receivingEntries();
        }
        boolean changesNothingElse =
                info.isFollower() && info.getLeaderId() != null && info.getCurrentTerm() == request.getLeaderTerm();
        if (!changesNothingElse || !turn.tryAcquire()) {
            return onWorker(() -> server.appendEntries(request));
        }
        try {
            return server.appendEntriesAsync(request)
                    .whenComplete((_, _) -> turn.release())
                    .thenApply(MessageLite::toByteArray);
        } catch (IOException | RuntimeException e) {
            turn.release();
            throw e;
        }
    }

    private CompletableFuture<byte[]> onWorker(CheckedSupplier<MessageLite, IOException> handler) {
        CompletableFuture<byte[]> reply = new CompletableFuture<>();
        worker.execute(() -> {
            try {
                reply.complete(handleInTurn(handler).toByteArray());
            } catch (IOException | InterruptedException | RuntimeException e) {
                reply.completeExceptionally(e);
            }
        });
        return reply;
    }

    private MessageLite handleInTurn(CheckedSupplier<MessageLite, IOException> handler)
            throws IOException, InterruptedException {
        if (!turn.tryAcquire(Outbox.TIMEOUT.toNanos(), TimeUnit.NANOSECONDS)) {
            throw new IOException(server.getId() + " is still writing earlier entries");
        }
        try {
            MessageLite reply = handler.get();
            member.syncVote();
            return reply;
        } finally {
            turn.release();
        }
    }

    /** Waits for the requests that have been accepted. */
    @Override
    public void close() {
        worker.close();
    }
}
