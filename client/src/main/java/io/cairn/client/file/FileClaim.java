package io.cairn.client.file;

import static io.cairn.protocol.wire.Claim.CLAIM_BUFFER;
import static io.cairn.protocol.wire.Claim.CLAIM_NONE;

import io.cairn.client.capability.HeldInode;
import io.cairn.client.capability.Holder;
import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.Pace;
import io.cairn.client.cluster.Pass;
import io.cairn.client.cluster.Session;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Limits;
import io.cairn.protocol.wire.Acquire;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Claim;
import io.cairn.protocol.wire.CommitWrites;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Interest;
import io.cairn.protocol.wire.Layout;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Surrender;
import io.netty.buffer.ByteBuf;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What the shard has on record about this client's writing of one file, and how far the objects are ahead of that. Its
 * requests are made one at a time.
 */
final class FileClaim implements WriteBuffer.Sink {
    final Pass pass;
    final ClaimedObjects objects;
    private final Holder holder;
    private final HeldInode held;
    private final Allowance allowance;
    private @Nullable Session session;
    private @Nullable Unborn unborn;
    private @Nullable StreamLock stream;
    private Claim claim = CLAIM_NONE;
    private long committedSize;
    private long size;
    private long time;
    private boolean modified;
    /** While above 0, the file grows only up to here, and the shard would recover its size from the object. */
    private long tailEnd;
    /** The shard may think that there is a claim, under which writes went wrong. */
    private boolean tainted;

    FileClaim(Holder holder, HeldInode held) {
        this.pass = FilePass.of(holder.backend(), held, this::renewToken);
        this.objects = new ClaimedObjects(holder, held, pass, this::change);
        this.holder = holder;
        this.held = held;
        this.allowance = new Allowance(holder, held);
    }

    Claim claim() {
        return session == null || session.isEnded() ? CLAIM_NONE : claim;
    }

    boolean isFenced() {
        return claim != CLAIM_NONE && claim() == CLAIM_NONE;
    }

    @Nullable
    Birth birth() {
        return unborn == null ? null : unborn.birth;
    }

    boolean isHidden() {
        return unborn != null && !unborn.birth.isVisible();
    }

    Content content() {
        return objects.content();
    }

    long size() {
        return size;
    }

    boolean isTainted() {
        return tainted;
    }

    boolean needsCommit() {
        return modified || unborn != null;
    }

    /** Whether what the objects have would be recovered without a commit. */
    boolean isRecoverable() {
        return tailEnd > 0 && objects.newlyWritten().isEmpty();
    }

    /** Whether a write would break the promise that makes the size recoverable. */
    boolean breaksTail(long start, long end) {
        return tailEnd > 0 && (start > size || end > tailEnd);
    }

    Attributes overlay(Attributes committed) {
        return modified
                ? committed.toBuilder()
                        .setSize(Math.max(size, committed.getSize()))
                        .setMtime(time)
                        .setCtime(Math.max(time, committed.getCtime()))
                        .build()
                : committed;
    }

    View overlay(View committed) {
        return new View(Math.max(size, committed.size()), objects.overlay(committed.content()));
    }

    /** For the one stream that has the file, or will when it is born. */
    void carry(StreamLock lock) {
        stream = lock;
    }

    void conceive(Session owner, Birth pending, Layout layout) {
        session = owner;
        unborn = new Unborn(holder, held, owner, pending, layout.getPool());
        claim = CLAIM_BUFFER;
        objects.reserve(layout);
    }

    /** Takes on a claim that came with a reply. */
    void adopt(Session owner, MetadataReply reply) {
        session = owner;
        lowerTo(reply.getClaim());
        adoptState(reply);
    }

    /** Takes on the size and the objects of a reply that leaves nothing uncommitted. */
    void adoptState(MetadataReply reply) {
        objects.adopt(reply.getContent());
        size = reply.getAttributes().getSize();
        committedSize = size;
        allowance.reset(reply);
        time = reply.getAttributes().getMtime();
        modified = false;
        tailEnd = 0;
    }

    CompletableFuture<Void> acquire(Acquire.Builder acquire) {
        MetadataRequest.Builder request = MetadataRequest.newBuilder().setAcquire(acquire.setInode(held.number));
        return holder.inSession(request, owner -> {
            session = owner;
            return change(request)
                    .whenComplete((reply, thrown) -> tainted |=
                            thrown != null && CairnException.from(thrown).code() == ErrorCode.UNAVAILABLE)
                    .thenAccept(reply -> adopt(owner, reply));
        });
    }

    /** Fails with {@code EDQUOT}, and loses nothing, unless the file may reach this size. */
    CompletableFuture<Void> makeRoom(long end, long appended) {
        return allowance.cover(end, appended, session, birth());
    }

    /** Notes a write that ends here. */
    void wrote(long end) {
        size = Math.max(size, end);
        time = holder.backend().wallTime();
        modified = true;
        held.dropData();
        if (unborn != null) {
            unborn.birth.written(size, time);
        }
    }

    @Override
    public CompletableFuture<Void> store(long position, ByteBuf data) {
        return objects.store(position, data);
    }

    @Override
    public long hiddenFrom() {
        return claim == CLAIM_BUFFER && tailEnd == 0 ? committedSize : Long.MAX_VALUE;
    }

    @Override
    public Pace pace() {
        return holder.backend().pace();
    }

    @Override
    public long orderedFrom() {
        return tailEnd > 0 ? committedSize : Long.MAX_VALUE;
    }

    /**
     * Commits what the objects have, which must be all that was written.
     *
     * @param keep the claim to come down to, or null to keep the best that can be had
     * @param promiseTail whether the next syncs should need no commit
     */
    CompletableFuture<Void> commit(@Nullable Claim keep, boolean promiseTail) {
        if (unborn != null) {
            return beBorn(unborn, keep);
        }
        boolean promises = promiseTail && keep == null && claim == CLAIM_BUFFER && size < Limits.FILE_BYTES;
        CommitWrites.Builder commit = CommitWrites.newBuilder()
                .setInode(held.number)
                .setEra(content().getEra())
                .setSize(size)
                .addAllWritten(objects.newlyWritten())
                .setWantBuffer(keep == null)
                .setRecoverTail(promises);
        if (claim == CLAIM_BUFFER) {
            commit.setTime(time);
        }
        if (keep != null) {
            commit.setKeep(keep);
        }
        return changeAtRest(MetadataRequest.newBuilder().setCommitWrites(commit).setWant(Interest.INTEREST_CACHE))
                .thenAccept(reply -> {
                    if (!objects.newlyWritten().isEmpty()) {
                        held.dropData(); // Until now, these objects may have been read as holes.
                    }
                    lowerTo(reply.getClaim());
                    adoptState(reply);
                    tailEnd = promises ? Pieces.endOf(content().getLayout(), size) : 0;
                });
    }

    /** For a claim under which everything is committed. */
    CompletableFuture<Void> surrender(Claim keep) {
        Surrender.Builder surrender =
                Surrender.newBuilder().setInode(held.number).setKeep(keep);
        return changeAtRest(MetadataRequest.newBuilder().setSurrender(surrender))
                .thenRun(() -> lowerTo(keep));
    }

    /** Gives up what was not committed. The shard hears of it in {@link #confess}. */
    void taint() {
        tainted |= claim != CLAIM_NONE;
        lowerTo(CLAIM_NONE);
        modified = false;
        objects.forgetWrites();
        size = 0;
        holder.lower(held, Interest.INTEREST_OPEN);
    }

    /** Has the shard recover the file, or drop it if nobody has seen it. */
    CompletableFuture<Void> confess() {
        if (!tainted) {
            return Futures.done();
        }
        Unborn pending = unborn;
        CompletableFuture<Void> told =
                pending != null && pending.birth.isVisible() ? unlessRefused(beBorn(pending, null)) : Futures.done();
        // A create whose answer was lost may have made the file or not, so both ends are tied up.
        return told.thenCompose(born -> unborn == null ? Futures.done() : unlessRefused(unborn.abandon()))
                .thenCompose(abandoned -> unlessRefused(surrenderTainted()))
                .thenRun(() -> {
                    tainted = false;
                    lowerTo(CLAIM_NONE);
                    endBirth();
                });
    }

    /** Fails only if there was no answer. */
    private static CompletableFuture<Void> unlessRefused(CompletableFuture<?> request) {
        return Futures.dropResult(request)
                .exceptionallyCompose(thrown -> CairnException.from(thrown).code() == ErrorCode.UNAVAILABLE
                        ? CompletableFuture.failedFuture(thrown)
                        : Futures.done());
    }

    private CompletableFuture<MetadataReply> surrenderTainted() {
        return change(MetadataRequest.newBuilder()
                .setSurrender(Surrender.newBuilder().setInode(held.number).setTainted(true)));
    }

    private CompletableFuture<Void> beBorn(Unborn pending, @Nullable Claim keep) {
        return pending.create(objects.written().setSize(size), !tainted, keep == null, stream)
                .thenAccept(reply -> {
                    lowerTo(reply.getClaim());
                    adoptState(reply);
                    endBirth();
                });
    }

    private CompletableFuture<MetadataReply> renewToken() {
        return unborn == null ? holder.ask(FilePass.request(held)) : unborn.renewToken();
    }

    private void endBirth() {
        Birth ended = birth();
        unborn = null;
        objects.endReservation();
        if (ended != null) {
            ended.over().complete(null);
        }
    }

    private void lowerTo(Claim next) {
        if (claim != next && !held.has(Interest.INTEREST_CACHE)) {
            held.dropData();
        }
        claim = next;
        tailEnd = 0;
    }

    private CompletableFuture<MetadataReply> change(MetadataRequest.Builder request) {
        return holder.change(Objects.requireNonNull(session), request);
    }

    /** For a request that leaves nothing uncommitted. */
    private CompletableFuture<MetadataReply> changeAtRest(MetadataRequest.Builder request) {
        return stream == null ? change(request) : stream.endedBy(request, this::change);
    }
}
