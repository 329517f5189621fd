package io.cairn.client.file;

import static io.cairn.protocol.wire.Claim.CLAIM_BUFFER;
import static io.cairn.protocol.wire.Claim.CLAIM_NONE;

import io.cairn.client.capability.HeldInode;
import io.cairn.client.capability.Holder;
import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.Session;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.Limits;
import io.cairn.protocol.layout.Extent;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.wire.AbandonContent;
import io.cairn.protocol.wire.Acquire;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.BeginTruncate;
import io.cairn.protocol.wire.Claim;
import io.cairn.protocol.wire.CommitWrites;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.GrantObjects;
import io.cairn.protocol.wire.Interest;
import io.cairn.protocol.wire.Layout;
import io.cairn.protocol.wire.Location;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Range;
import io.cairn.protocol.wire.Surrender;
import io.cairn.protocol.wire.Unshare;
import io.cairn.protocol.wire.WrittenContent;
import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What the shard has on record about this client's writing of one file, and how far the objects are ahead of that. Its
 * requests are made one at a time.
 */
final class FileClaim implements WriteBuffer.Sink {
    private static final int MOST_GRANTED_AHEAD = 16;

    private final Holder holder;
    private final HeldInode held;
    private final Allowance allowance;
    private @Nullable Session session;
    private @Nullable Birth birth;
    private Claim claim = CLAIM_NONE;
    /** With the objects that were written since the last commit. */
    private Content content = Content.getDefaultInstance();

    private List<Range> newlyWritten = List.of();
    private long committedSize;
    private long size;
    private long time;
    private boolean modified;
    private boolean touched;
    /** While above 0, the file grows only up to here, and the shard would recover its size from the object. */
    private long tailEnd;
    /** The shard may think that there is a claim, under which writes went wrong. */
    private boolean tainted;

    FileClaim(Holder holder, HeldInode held) {
        this.holder = holder;
        this.held = held;
        this.allowance = new Allowance(holder.backend(), held.number);
    }

    Claim claim() {
        return session == null || session.isEnded() ? CLAIM_NONE : claim;
    }

    boolean isFenced() {
        return claim != CLAIM_NONE && claim() == CLAIM_NONE;
    }

    @Nullable
    Birth birth() {
        return birth;
    }

    boolean isHidden() {
        return birth != null && !birth.isVisible();
    }

    Content content() {
        return content;
    }

    long size() {
        return size;
    }

    boolean isTainted() {
        return tainted;
    }

    boolean needsCommit() {
        return modified || birth != null;
    }

    /** Whether what the objects have would be recovered without a commit. */
    boolean isRecoverable() {
        return tailEnd > 0 && newlyWritten.isEmpty();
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
        List<Range> written = committed.content().getWrittenList();
        for (Range range : newlyWritten) {
            written = Ranges.plus(written, range);
        }
        return new View(Math.max(size, committed.size()), withWritten(committed.content(), written));
    }

    void conceive(Session owner, Birth pending, Layout layout) {
        session = owner;
        birth = pending;
        claim = CLAIM_BUFFER;
        content = Content.newBuilder()
                .setId(held.number)
                .setLayout(layout)
                .addGranted(Ranges.of(0, 1))
                .build();
    }

    /** Takes on a claim that came with a reply. */
    void adopt(Session owner, MetadataReply reply) {
        session = owner;
        lowerTo(reply.getClaim());
        adoptState(reply);
    }

    CompletableFuture<Void> acquire(Acquire.Builder acquire) {
        return holder.leasedSession().thenCompose(owner -> {
            session = owner;
            return change(MetadataRequest.newBuilder().setAcquire(acquire.setInode(held.number)))
                    .whenComplete((reply, thrown) -> tainted |=
                            thrown != null && CairnException.from(thrown).code() == ErrorCode.UNAVAILABLE)
                    .thenAccept(reply -> adopt(owner, reply));
        });
    }

    /** Fails with {@code EDQUOT}, and loses nothing, unless the file may reach this size. */
    CompletableFuture<Void> makeRoom(long end, long appended) {
        return allowance.cover(end, appended, session, birth);
    }

    /** Makes sure that the object at a position may be written. */
    CompletableFuture<Void> prepare(long position) {
        if (content.hasCutAt()) {
            return finishTruncate(content).thenCompose(finished -> prepare(position));
        }
        long index = Extent.at(content.getLayout(), position, 0).index();
        List<Range> shared = CopyOnWrite.due(content, index);
        if (!shared.isEmpty()) {
            CompletableFuture<Void> copied = Futures.done();
            for (Range objects : shared) {
                copied = copied.thenCompose(earlier -> unshare(objects));
            }
            return copied.thenCompose(all -> prepare(position));
        }
        if (Ranges.contains(content.getGrantedList(), index)) {
            return Futures.done();
        }
        // A growing file is granted ahead of need, since its buffer drains while this waits.
        long ahead = Ranges.covers(content.getGrantedList(), 0, index) ? Math.min(index, MOST_GRANTED_AHEAD) : 1;
        return grant(Ranges.of(index, index + Math.max(1, ahead)));
    }

    private CompletableFuture<Void> unshare(Range objects) {
        Unshare.Builder unshare = Unshare.newBuilder()
                .setInode(held.number)
                .setEra(content.getEra())
                .setStart(objects.getStart())
                .setEnd(objects.getEnd());
        boolean granted = Ranges.covers(content.getGrantedList(), objects.getStart(), objects.getEnd());
        return (granted ? Futures.done() : grant(CopyOnWrite.toGrant(content, objects)))
                .thenCompose(ready -> CopyOnWrite.copy(holder.backend(), content, objects))
                .thenCompose(copied -> change(MetadataRequest.newBuilder().setUnshare(unshare)))
                .thenAccept(reply -> content = content.toBuilder()
                        .clearShared()
                        .addAllShared(reply.getContent().getSharedList())
                        .build());
    }

    private CompletableFuture<Void> grant(Range objects) {
        GrantObjects.Builder grant = GrantObjects.newBuilder().setObjects(objects);
        return change(MetadataRequest.newBuilder()
                        .setGrantObjects(
                                birth == null ? grant.setInode(held.number) : grant.setReservedContent(held.number)))
                .thenRun(() -> content = content.toBuilder()
                        .clearGranted()
                        .addAllGranted(Ranges.plus(content.getGrantedList(), objects))
                        .build());
    }

    /** Notes a write that ends here. */
    void wrote(long end) {
        size = Math.max(size, end);
        time = holder.backend().wallTime();
        modified = true;
        held.dropData();
        if (birth != null) {
            birth.written(size, time);
        }
    }

    /** Notes that an object exists. */
    void stored(long index) {
        if (!Ranges.contains(content.getWrittenList(), index)) {
            Range object = Ranges.of(index, index + 1);
            newlyWritten = Ranges.plus(newlyWritten, object);
            content = withWritten(content, Ranges.plus(content.getWrittenList(), object));
        }
    }

    @Override
    public CompletableFuture<Void> store(long position, ByteBuf data) {
        touched = true;
        return ContentObjects.write(holder.backend(), content, position, data)
                .thenRun(
                        () -> stored(Extent.at(content.getLayout(), position, 0).index()));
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
        if (birth != null) {
            return beBorn(birth, keep);
        }
        boolean promises = promiseTail && keep == null && claim == CLAIM_BUFFER && size < Limits.FILE_BYTES;
        CommitWrites.Builder commit = CommitWrites.newBuilder()
                .setInode(held.number)
                .setEra(content.getEra())
                .setSize(size)
                .addAllWritten(newlyWritten)
                .setWantBuffer(keep == null)
                .setRecoverTail(promises);
        if (claim == CLAIM_BUFFER) {
            commit.setTime(time);
        }
        if (keep != null) {
            commit.setKeep(keep);
        }
        return change(MetadataRequest.newBuilder().setCommitWrites(commit).setWant(Interest.INTEREST_CACHE))
                .thenAccept(reply -> {
                    if (!newlyWritten.isEmpty()) {
                        held.dropData(); // Until now, these objects may have been read as holes.
                    }
                    lowerTo(reply.getClaim());
                    adoptState(reply);
                    tailEnd = promises ? Pieces.endOf(content.getLayout(), size) : 0;
                });
    }

    /** For a claim under which everything is committed. */
    CompletableFuture<Void> surrender(Claim keep) {
        Surrender.Builder surrender =
                Surrender.newBuilder().setInode(held.number).setKeep(keep);
        return change(MetadataRequest.newBuilder().setSurrender(surrender)).thenRun(() -> lowerTo(keep));
    }

    /** For a file in which everything is committed, and on which this client has BUFFER or no claim. */
    CompletableFuture<Void> truncate(Session owner, long newSize) {
        BeginTruncate.Builder begin = BeginTruncate.newBuilder()
                .setLocation(Location.newBuilder().setBase(held.number))
                .setSize(newSize);
        held.dropData();
        return holder.change(owner, MetadataRequest.newBuilder().setBeginTruncate(begin))
                .thenCompose(reply -> {
                    held.dropData();
                    adoptState(reply);
                    return finishTruncate(reply.getContent());
                });
    }

    /** Gives up what was not committed. The shard hears of it in {@link #confess}. */
    void taint() {
        tainted |= claim != CLAIM_NONE;
        lowerTo(CLAIM_NONE);
        modified = false;
        newlyWritten = List.of();
        size = 0;
        holder.lower(held, Interest.INTEREST_OPEN);
    }

    /** Has the shard recover the file, or drop it if nobody has seen it. */
    CompletableFuture<Void> confess() {
        if (!tainted) {
            return Futures.done();
        }
        Birth pending = birth;
        CompletableFuture<Void> told =
                pending != null && pending.isVisible() ? unlessRefused(beBorn(pending, null)) : Futures.done();
        // A create whose answer was lost may have made the file or not, so both ends are tied up.
        return told.thenCompose(born -> birth == null ? Futures.done() : unlessRefused(abandonContent()))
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

    private CompletableFuture<MetadataReply> abandonContent() {
        return change(MetadataRequest.newBuilder()
                .setAbandonContent(AbandonContent.newBuilder().setContent(held.number)));
    }

    private CompletableFuture<MetadataReply> surrenderTainted() {
        return change(MetadataRequest.newBuilder()
                .setSurrender(Surrender.newBuilder().setInode(held.number).setTainted(true)));
    }

    private CompletableFuture<Void> beBorn(Birth pending, @Nullable Claim keep) {
        WrittenContent.Builder written = WrittenContent.newBuilder()
                .setId(held.number)
                .setLayout(content.getLayout())
                .setSize(size)
                .addAllWritten(newlyWritten)
                .setUntouched(!touched && content.getGranted(0).getEnd() == 1 && content.getGrantedCount() == 1);
        return change(pending.request(written, keep == null).setWant(Interest.INTEREST_CACHE))
                .thenAccept(reply -> {
                    lowerTo(reply.getClaim());
                    adoptState(reply);
                    endBirth();
                });
    }

    private void endBirth() {
        Birth ended = birth;
        birth = null;
        if (ended != null) {
            ended.over().complete(null);
        }
    }

    private CompletableFuture<Void> finishTruncate(Content begun) {
        return ContentObjects.finishTruncate(holder.backend(), held.number, begun, holder::ask)
                .thenRun(() -> content = content.toBuilder().clearCutAt().build());
    }

    private void adoptState(MetadataReply reply) {
        content = reply.getContent();
        size = reply.getAttributes().getSize();
        committedSize = size;
        allowance.reset(reply);
        time = reply.getAttributes().getMtime();
        newlyWritten = List.of();
        modified = false;
        tailEnd = 0;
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

    private static Content withWritten(Content content, List<Range> written) {
        return content.toBuilder().clearWritten().addAllWritten(written).build();
    }
}
