package io.cairn.client.file;

import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.layout.Extent;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.wire.BeginTruncate;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.CutObject;
import io.cairn.protocol.wire.FinishTruncate;
import io.cairn.protocol.wire.Location;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Range;
import io.cairn.protocol.wire.WriteObject;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Work on all the objects of some content, a bounded number at a time. */
public final class ContentObjects {
    private static final int BATCH = 1024;

    private ContentObjects() {}

    public static ObjectId of(Content content, long index) {
        return new ObjectId(content.getLayout().getPool(), content.getId(), index, 0);
    }

    /**
     * Writes bytes that lie within one object, and takes them over.
     *
     * @param begun whether the caller knows that the object exists, though the content may not say so yet
     */
    public static CompletableFuture<?> write(
            Cluster cluster, Content content, long position, ByteBuf data, boolean begun) {
        Extent extent = Extent.at(content.getLayout(), position, data.readableBytes());
        WriteObject.Builder write = WriteObject.newBuilder()
                .setEra(content.getEra())
                .setOffset(extent.offset())
                .setMustExist(begun || Ranges.contains(content.getWrittenList(), extent.index()));
        return cluster.writer().write(of(content, extent.index()), write, data);
    }

    /** Deletes every object that the contents may have, and gives the ids of the contents that are now wholly gone. */
    public static CompletableFuture<Set<Long>> purge(Cluster cluster, List<Content> contents) {
        Set<Long> gone = ConcurrentHashMap.newKeySet();
        contents.forEach(content -> gone.add(content.getId()));
        return inBatches(
                        new Cursor(contents),
                        batch -> cluster.writer()
                                .delete(batch)
                                .thenAccept(left -> left.forEach(object -> gone.remove(object.content()))))
                .thenApply(done -> gone);
    }

    /** Commits a file's new size, then cuts its objects. */
    public static CompletableFuture<Void> truncate(Cluster cluster, Location file, long size) {
        return cluster.metadata()
                .change(MetadataRequest.newBuilder()
                        .setBeginTruncate(
                                BeginTruncate.newBuilder().setLocation(file).setSize(size)))
                .thenCompose(
                        begun -> finishTruncate(cluster, begun.getAttributes().getInode(), begun.getContent()));
    }

    /** Finishes a truncate that has begun, if there is one. Any number of clients may do so at once. */
    public static CompletableFuture<Void> finishTruncate(Cluster cluster, long inode, Content content) {
        if (!content.hasCutAt()) {
            return Futures.done();
        }
        long cutAt = content.getCutAt();
        Range untouched = Ranges.of(0, Extent.at(content.getLayout(), cutAt, 0).index());
        Content affected = content.toBuilder()
                .clearGranted()
                .addAllGranted(Ranges.minus(content.getGrantedList(), untouched))
                .build();
        Function<ObjectId, CompletableFuture<?>> cut = object -> cluster.writer()
                .cut(
                        object,
                        CutObject.newBuilder()
                                .setEra(content.getEra())
                                .setLength(Extent.lengthBefore(content.getLayout(), object.index(), cutAt))
                                .setMustExist(Ranges.contains(content.getWrittenList(), object.index())));
        MetadataRequest.Builder finish = MetadataRequest.newBuilder()
                .setFinishTruncate(FinishTruncate.newBuilder().setInode(inode).setEra(content.getEra()));
        return inBatches(
                        new Cursor(List.of(affected)),
                        batch -> Futures.all(batch.stream().map(cut).toList()))
                .thenCompose(allCut -> cluster.metadata().ask(finish))
                .thenAccept(reply -> {});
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
                    batch.add(of(current, current.getGranted(range).getStart() + taken++));
                }
            }
            return batch;
        }
    }
}
