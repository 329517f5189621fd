package io.cairn.client.file;

import io.cairn.client.capability.HeldInode;
import io.cairn.client.cluster.Backend;
import io.cairn.client.cluster.Chains;
import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Futures;
import io.cairn.client.cluster.Pass;
import io.cairn.protocol.layout.Checksums;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.layout.Extent;
import io.cairn.protocol.layout.Generations;
import io.cairn.protocol.layout.Layouts;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.CutObject;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.FinishRecovery;
import io.cairn.protocol.wire.FinishTruncate;
import io.cairn.protocol.wire.Layout;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Mutation;
import io.cairn.protocol.wire.MutationDone;
import io.cairn.protocol.wire.Range;
import io.cairn.protocol.wire.Recovery;
import io.cairn.protocol.wire.WriteObject;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.LongToIntFunction;

/** Work on all the objects of some content, a bounded number at a time. */
public final class ContentObjects {
    private static final int BATCH = 1024;

    private ContentObjects() {}

    /** Writes bytes that lie within one object, and takes them over. */
    static CompletableFuture<?> write(Backend backend, Pass pass, Content content, long position, ByteBuf data) {
        Extent extent = Extent.at(content.getLayout(), position, data.readableBytes());
        WriteObject.Builder write = WriteObject.newBuilder()
                .setEra(content.getEra())
                .setOffset(extent.offset())
                .setMustExist(Ranges.contains(content.getWrittenList(), extent.index()));
        return write(backend, pass, Generations.own(content, extent.index()), write, data);
    }

    /** For nodes and administrators. It checksums the data, and takes it over. */
    public static CompletableFuture<MutationDone> write(
            Backend backend, ObjectId object, WriteObject.Builder write, ByteBuf data) {
        return write(backend, Pass.NONE, object, write, data);
    }

    static CompletableFuture<MutationDone> write(
            Backend backend, Pass pass, ObjectId object, WriteObject.Builder write, ByteBuf data) {
        write.setObject(Chains.nameOf(object)).setChecksums(Checksums.of(write.getOffset(), data));
        return backend.mutate(pass, object, Mutation.newBuilder().setWrite(write), data);
    }

    /** Deletes every object that the purges may have, and gives the tickets of those that are now done. */
    public static CompletableFuture<List<Long>> purge(Cluster cluster, List<Content> purges) {
        Set<Long> unfinished = ConcurrentHashMap.newKeySet();
        return inBatches(
                        new Cursor(purges),
                        batch -> cluster.writer()
                                .delete(batch)
                                .thenAccept(left -> left.forEach(object -> unfinished.add(object.content()))))
                .thenApply(done -> purges.stream()
                        .filter(purge -> !unfinished.contains(purge.getId()))
                        .map(Content::getTicket)
                        .toList());
    }

    /** Finishes the truncate that this reply began. */
    public static CompletableFuture<?> finishTruncate(Backend backend, MetadataReply begun) {
        HeldInode file = new HeldInode(begun.getAttributes().getInode());
        file.learn(begun);
        Pass pass = FilePass.unnoticed(backend, file);
        return finishTruncate(
                backend,
                pass,
                file.number,
                begun.getContent(),
                request -> backend.router().ask(request.setOpened(begun.getToken())));
    }

    /** For nodes: finishes a truncate that has begun, if there is one. Any number of clients may do so at once. */
    public static CompletableFuture<?> finishTruncate(
            Backend backend,
            long inode,
            Content content,
            Function<MetadataRequest.Builder, CompletableFuture<MetadataReply>> shard) {
        return finishTruncate(backend, Pass.NONE, inode, content, shard);
    }

    static CompletableFuture<?> finishTruncate(
            Backend backend,
            Pass pass,
            long inode,
            Content content,
            Function<MetadataRequest.Builder, CompletableFuture<MetadataReply>> shard) {
        if (!content.hasCutAt()) {
            return Futures.done();
        }
        Layout layout = content.getLayout();
        long cutAt = content.getCutAt();
        LongToIntFunction kept = index -> Extent.lengthBefore(layout, index, cutAt);
        long stripes = Layouts.count(layout);
        Range whole = Ranges.of(0, Extent.at(layout, cutAt, 0).index() / stripes * stripes);
        Content affected = content.toBuilder()
                .clearGranted()
                .addAllGranted(Ranges.minus(content.getGrantedList(), whole))
                .build();
        FinishTruncate.Builder finish =
                FinishTruncate.newBuilder().setInode(inode).setEra(content.getEra());
        // No token covers the cuts once somebody else has finished them.
        return Futures.recover(
                cut(backend, pass, affected, kept)
                        .thenCompose(cut -> Futures.dropResult(
                                shard.apply(MetadataRequest.newBuilder().setFinishTruncate(finish)))),
                ErrorCode.STALE_ERA,
                Futures::done);
    }

    /** Fences a file's lost writer out of its objects, drops what it had not made durable, and gives the size. */
    public static CompletableFuture<?> recover(
            Backend backend,
            Recovery recovery,
            Function<MetadataRequest.Builder, CompletableFuture<MetadataReply>> shard) {
        Content content = recovery.getContent();
        long size = recovery.getSize();
        Extent tail = Extent.at(content.getLayout(), size, Integer.MAX_VALUE);
        LongToIntFunction kept = index -> {
            if (recovery.getRecoverTail() && index == tail.index()) {
                return tail.offset() + tail.length();
            }
            return Generations.isOwnWritten(content, index) ? Extent.lengthBefore(content.getLayout(), index, size) : 0;
        };
        FinishRecovery.Builder finish =
                FinishRecovery.newBuilder().setInode(recovery.getInode()).setEra(content.getEra());
        return cut(backend, Pass.NONE, content, kept)
                .thenCompose(cut -> recovery.getRecoverTail()
                        ? lengthOf(backend, Generations.own(content, tail.index()))
                        : CompletableFuture.completedFuture(0))
                .thenCompose(length -> shard.apply(MetadataRequest.newBuilder()
                        .setFinishRecovery(finish.setSize(size + Math.max(0, length - tail.offset())))));
    }

    private static CompletableFuture<Integer> lengthOf(Backend backend, ObjectId object) {
        return backend.readObject(object, 0, 0).thenApply(found -> {
            found.data().release();
            return found.objectLength();
        });
    }

    /** Shortens the granted objects, and makes them refuse writes of earlier eras. */
    private static CompletableFuture<Void> cut(Backend backend, Pass pass, Content content, LongToIntFunction kept) {
        Function<ObjectId, CompletableFuture<?>> cut = object -> backend.mutate(
                pass,
                object,
                Mutation.newBuilder()
                        .setCut(CutObject.newBuilder()
                                .setObject(Chains.nameOf(object))
                                .setEra(content.getEra())
                                .setLength(kept.applyAsInt(object.index()))
                                .setMustExist(Generations.isOwnWritten(content, object.index()))),
                Unpooled.EMPTY_BUFFER);
        return inBatches(
                new Cursor(List.of(content)),
                batch -> Futures.all(batch.stream().map(cut).toList()));
    }

    private static CompletableFuture<Void> inBatches(
            Cursor cursor, Function<List<ObjectId>, CompletableFuture<Void>> work) {
        List<ObjectId> batch = cursor.nextBatch();
        return batch.isEmpty() ? Futures.done() : work.apply(batch).thenCompose(done -> inBatches(cursor, work));
    }

    /** Walks the granted objects without holding them all. */
    private static final class Cursor {
        private final List<Content> contents;
        private int content;
        private int range;
        private long taken;

        Cursor(List<Content> contents) {
            this.contents = contents;
        }

        List<ObjectId> nextBatch() {
            List<ObjectId> batch = new ArrayList<>();
            while (batch.size() < BATCH && content < contents.size()) {
                Content current = contents.get(content);
                if (range == current.getGrantedCount()) {
                    content++;
                    range = 0;
                } else if (current.getGranted(range).getStart() + taken
                        == current.getGranted(range).getEnd()) {
                    range++;
                    taken = 0;
                } else {
                    batch.addAll(Code.stored(
                            Generations.own(current, current.getGranted(range).getStart() + taken++)));
                }
            }
            return batch;
        }
    }
}
