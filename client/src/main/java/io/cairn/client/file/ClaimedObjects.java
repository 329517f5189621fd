package io.cairn.client.file;

import io.cairn.client.capability.HeldInode;
import io.cairn.client.capability.HeldToken;
import io.cairn.client.capability.Holder;
import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.Pass;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.layout.Extent;
import io.cairn.protocol.layout.Generations;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.GrantObjects;
import io.cairn.protocol.wire.Layout;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Range;
import io.cairn.protocol.wire.Unshare;
import io.cairn.protocol.wire.WrittenContent;
import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** A file's objects as its writer knows them: which may be written, and which were written since the last commit. */
final class ClaimedObjects {
    private static final int MOST_GRANTED_AHEAD = 16;

    private final Holder holder;
    private final HeldInode held;
    private final Pass pass;
    private final Function<MetadataRequest.Builder, CompletableFuture<MetadataReply>> shard;

    /** With the objects that were written since the last commit. */
    private Content content = Content.getDefaultInstance();

    private List<Range> newlyWritten = List.of();
    /** The shard knows the content's id, but of no file that has it. */
    private boolean reserved;

    private boolean touched;

    /** @param shard sends a change in the session that has the claim */
    ClaimedObjects(
            Holder holder,
            HeldInode held,
            Pass pass,
            Function<MetadataRequest.Builder, CompletableFuture<MetadataReply>> shard) {
        this.holder = holder;
        this.held = held;
        this.pass = pass;
        this.shard = shard;
    }

    Content content() {
        return content;
    }

    List<Range> newlyWritten() {
        return newlyWritten;
    }

    void reserve(Layout layout) {
        reserved = true;
        content = Content.newBuilder()
                .setId(held.number)
                .setLayout(layout)
                .addGranted(Ranges.of(0, 1))
                .build();
    }

    void endReservation() {
        reserved = false;
    }

    /** What a file's first commit says of them. */
    WrittenContent.Builder written() {
        return WrittenContent.newBuilder()
                .setId(held.number)
                .setLayout(content.getLayout())
                .addAllWritten(newlyWritten)
                .setUntouched(!touched && content.getGranted(0).getEnd() == 1 && content.getGrantedCount() == 1);
    }

    void adopt(Content committed) {
        content = committed;
        forgetWrites();
    }

    void forgetWrites() {
        newlyWritten = List.of();
    }

    Content overlay(Content committed) {
        List<Range> written = committed.getWrittenList();
        for (Range range : newlyWritten) {
            written = Ranges.plus(written, range);
        }
        return withWritten(committed, written);
    }

    /** Notes that an object exists. */
    void stored(long index) {
        if (!Ranges.contains(content.getWrittenList(), index)) {
            Range object = Ranges.of(index, index + 1);
            newlyWritten = Ranges.plus(newlyWritten, object);
            content = withWritten(content, Ranges.plus(content.getWrittenList(), object));
        }
    }

    CompletableFuture<Void> store(long position, ByteBuf data) {
        touched = true;
        return ContentObjects.write(holder.backend(), pass, content, position, data)
                .thenRun(
                        () -> stored(Extent.at(content.getLayout(), position, 0).index()));
    }

    CompletableFuture<Void> finishTruncate(Content begun) {
        return ContentObjects.finishTruncate(holder.backend(), pass, held.number, begun, holder::ask)
                .thenRun(() -> content = content.toBuilder().clearCutAt().build());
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
                .thenCompose(ready -> copy(objects))
                .thenCompose(copied -> shard.apply(MetadataRequest.newBuilder().setUnshare(unshare)))
                .thenAccept(reply -> content = content.toBuilder()
                        .clearShared()
                        .addAllShared(reply.getContent().getSharedList())
                        .build());
    }

    /** Another writer may finish an object first, and then no token covers its frozen generation any more. */
    private CompletableFuture<Void> copy(Range objects) {
        if (objects.getStart() == objects.getEnd()) {
            return Futures.done();
        }
        long index = objects.getStart();
        return CopyOnWrite.copy(holder.backend(), pass, content, index)
                .exceptionallyCompose(
                        thrown -> CairnException.from(thrown).code() == ErrorCode.STALE_ERA && isOwnByNow(index)
                                ? Futures.done()
                                : CompletableFuture.failedFuture(thrown))
                .thenCompose(copied -> copy(Ranges.of(index + 1, objects.getEnd())));
    }

    private boolean isOwnByNow(long index) {
        HeldToken newest = held.token();
        return newest != null && Generations.sharedAt(newest.permit.getContent(), index) == null;
    }

    private CompletableFuture<Void> grant(Range objects) {
        GrantObjects.Builder grant = GrantObjects.newBuilder().setObjects(objects);
        return shard.apply(MetadataRequest.newBuilder()
                        .setGrantObjects(
                                reserved ? grant.setReservedContent(held.number) : grant.setInode(held.number)))
                .thenRun(() -> content = content.toBuilder()
                        .clearGranted()
                        .addAllGranted(Ranges.plus(content.getGrantedList(), objects))
                        .build());
    }

    private static Content withWritten(Content content, List<Range> written) {
        return content.toBuilder().clearWritten().addAllWritten(written).build();
    }
}
