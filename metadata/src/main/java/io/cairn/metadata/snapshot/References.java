package io.cairn.metadata.snapshot;

import io.cairn.consensus.Key;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Tables;
import io.cairn.protocol.layout.Counts;
import io.cairn.protocol.layout.Extent;
import io.cairn.protocol.layout.Generations;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.CountedRun;
import io.cairn.protocol.wire.Layer;
import io.cairn.protocol.wire.Range;
import io.cairn.protocol.wire.SharedRun;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongSupplier;

/** Counts the files that show each frozen object, and has an object purged as soon as none does. */
public final class References {
    /** Queues the granted objects of some content for deletion. */
    @FunctionalInterface
    public interface Purger {
        void purge(Transaction transaction, Content.Builder content);
    }

    private final Transaction transaction;
    private final Purger purger;

    public References(Transaction transaction, Purger purger) {
        this.transaction = transaction;
        this.purger = purger;
    }

    /** Keeps the sweep off a file's own objects. Call it when the first is granted. */
    public void register(long inode, Content content) {
        if (Generations.needsOwnRecord(inode, content)) {
            long id = ownLayer(content);
            transaction.put(
                    Tables.LAYERS, Key.of(id), Layer.newBuilder().setId(id).build());
        }
    }

    /** Lets go of all that a file's content holds. */
    public void release(long inode, Content content) {
        if (Generations.needsOwnRecord(inode, content)) {
            transaction.delete(Tables.LAYERS, Key.of(ownLayer(content)));
        }
        purge(content, content.getGeneration(), content.getGrantedList());
        content.getSharedList().forEach(run -> drop(content, run));
    }

    /** Whether another file shows any of the content's objects. */
    public boolean isShared(Content content) {
        return content.getSharedList().stream().anyMatch(run -> {
            Range objects = Generations.objectsOf(run);
            return !Counts.shownOnce(find(content, run).getRunsList(), objects).equals(List.of(objects));
        });
    }

    /** The content without its shared objects in a range. */
    public Content unshare(Content content, Range objects) {
        Content.Builder result = content.toBuilder().clearShared();
        for (SharedRun run : content.getSharedList()) {
            long start = Math.clamp(objects.getStart(), run.getStart(), run.getEnd());
            long end = Math.clamp(objects.getEnd(), start, run.getEnd());
            if (start == end) {
                result.addShared(run);
                continue;
            }
            drop(content, run.toBuilder().setStart(start).setEnd(end).build());
            for (Range kept : Ranges.minus(List.of(Generations.objectsOf(run)), objects)) {
                result.addShared(run.toBuilder().setStart(kept.getStart()).setEnd(kept.getEnd()));
            }
        }
        return result.build();
    }

    /** The content with nothing shared from a position of the file on. */
    public Content truncate(Content content, long size) {
        long end = Extent.objects(content.getLayout(), 0, size).getEnd();
        Content kept = unshare(content, Ranges.of(end, Long.MAX_VALUE));
        Content.Builder result = kept.toBuilder().clearShared();
        kept.getSharedList().forEach(run -> result.addShared(run.toBuilder().setSize(Math.min(size, run.getSize()))));
        return result.build();
    }

    /**
     * Counts one more file on all that a file shows, and freezes what was its own.
     *
     * @param generations gives the file a new generation, if it needs one
     * @return the file's content from now on, in which every written object is shared
     */
    Content share(Content content, long size, LongSupplier generations) {
        for (SharedRun run : content.getSharedList()) {
            count(find(content, run), run, 1);
        }
        List<Range> own = Generations.ownWritten(content);
        if (own.isEmpty()) {
            return content;
        }
        Layer.Builder layer = Layer.newBuilder().setId(ownLayer(content));
        List<SharedRun> runs = new ArrayList<>(content.getSharedList());
        List<Range> unused = content.getGrantedList();
        for (Range range : own) {
            layer.addRuns(CountedRun.newBuilder()
                    .setStart(range.getStart())
                    .setEnd(range.getEnd())
                    .setFiles(2));
            runs.add(SharedRun.newBuilder()
                    .setStart(range.getStart())
                    .setEnd(range.getEnd())
                    .setGeneration(content.getGeneration())
                    .setSize(size)
                    .build());
            unused = Ranges.minus(unused, range);
        }
        runs.sort(Comparator.comparingLong(SharedRun::getStart));
        transaction.put(Tables.LAYERS, Key.of(layer.getId()), layer.build());
        purge(content, content.getGeneration(), unused);
        return content.toBuilder()
                .setGeneration(generations.getAsLong())
                .clearGranted()
                .clearShared()
                .addAllShared(runs)
                .build();
    }

    private void drop(Content content, SharedRun run) {
        Layer layer = find(content, run);
        purge(content, run.getGeneration(), Counts.shownOnce(layer.getRunsList(), Generations.objectsOf(run)));
        count(layer, run, -1);
    }

    /** A record that is missing counts nothing, so that damage does not keep a file from being deleted. */
    private Layer find(Content content, SharedRun run) {
        long id = Generations.layer(content.getId(), run.getGeneration());
        Layer layer = transaction.get(Tables.LAYERS, Key.of(id));
        return layer == null ? Layer.newBuilder().setId(id).build() : layer;
    }

    private void count(Layer layer, SharedRun run, int files) {
        List<CountedRun> runs = Counts.plus(layer.getRunsList(), Generations.objectsOf(run), files);
        if (runs.isEmpty()) {
            transaction.delete(Tables.LAYERS, Key.of(layer.getId()));
        } else {
            Layer.Builder counted =
                    layer.toBuilder().clearRuns().addAllRuns(runs).setChanges(layer.getChanges() + 1);
            transaction.put(Tables.LAYERS, Key.of(layer.getId()), counted.build());
        }
    }

    private void purge(Content content, long generation, List<Range> objects) {
        if (!objects.isEmpty()) {
            purger.purge(
                    transaction,
                    Content.newBuilder()
                            .setId(content.getId())
                            .setLayout(content.getLayout())
                            .setGeneration(generation)
                            .addAllGranted(objects));
        }
    }

    private static long ownLayer(Content content) {
        return Generations.layer(content.getId(), content.getGeneration());
    }
}
