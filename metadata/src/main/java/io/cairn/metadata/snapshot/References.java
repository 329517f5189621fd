package io.cairn.metadata.snapshot;

import io.cairn.consensus.Key;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Tables;
import io.cairn.protocol.layout.Counts;
import io.cairn.protocol.layout.Extent;
import io.cairn.protocol.layout.Generations;
import io.cairn.protocol.layout.Layouts;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.CountedRun;
import io.cairn.protocol.wire.Layer;
import io.cairn.protocol.wire.Layout;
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
        unregister(inode, content);
        purgeOwn(content, content.getGrantedList());
        new Families(transaction).leave(inode, content);
        content.getSharedList().forEach(run -> drop(content, run));
    }

    /** Whether another file shows any of the content's objects. */
    public boolean isShared(Content content) {
        return content.getSharedList().stream().anyMatch(run -> {
            Range objects = Generations.objectsOf(run);
            return !Counts.shownOnce(find(content, run).getRunsList(), objects).equals(List.of(objects));
        });
    }

    /** How much of a file of this size lies in objects that no other file shows. */
    public long unsharedBytes(Content content, long size) {
        long bytes = bytesIn(content.getLayout(), Generations.ownWritten(content), size);
        for (SharedRun run : content.getSharedList()) {
            List<Range> alone = Counts.shownOnce(find(content, run).getRunsList(), Generations.objectsOf(run));
            bytes += bytesIn(content.getLayout(), alone, run.getSize());
        }
        return bytes;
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
        return Generations.ownWritten(content).isEmpty() ? content : freeze(content, size, 2, generations.getAsLong());
    }

    /** The content with a new generation, and all that it has written frozen. */
    public Content freeze(long inode, Content content, long size, long generation) {
        unregister(inode, content);
        return freeze(content, size, 1, generation);
    }

    /** Keeps the objects of a new generation, which are the content's runs, while no file shows them. */
    public void hold(Content frozen) {
        List<CountedRun> runs = counted(frozen.getWrittenList(), 1);
        long id = frozen.getShared(0).getGeneration();
        transaction.put(
                Tables.LAYERS,
                Key.of(id),
                Layer.newBuilder().setId(id).addAllRuns(runs).addAllHeld(runs).build());
    }

    public void letGo(Content held) {
        Layer layer = find(held, held.getShared(0));
        transaction.put(
                Tables.LAYERS,
                Key.of(layer.getId()),
                layer.toBuilder().clearHeld().build());
        held.getSharedList().forEach(run -> drop(held, run));
    }

    /** The content with a held generation in the place of the one that it is a copy of. */
    public Content replace(Content content, long generation, SharedRun copy) {
        Content.Builder result = content.toBuilder();
        for (SharedRun.Builder run : result.getSharedBuilderList()) {
            if (run.getGeneration() == generation) {
                drop(content, run.build());
                run.setGeneration(copy.getGeneration()).setPool(copy.getPool()).setCopiedSize(copy.getCopiedSize());
                count(find(content, run.build()), run.build(), 1);
            }
        }
        return result.build();
    }

    /** Makes a generation that only this file shows, all of which it shows, and beside which it has nothing, its own. */
    public Content thaw(long inode, Content content) {
        Content thawed = content.toBuilder()
                .setGeneration(content.getShared(0).getGeneration())
                .clearShared()
                .addAllGranted(content.getWrittenList())
                .setEra(content.getEra() + 1) // Late writes of the copy are refused where the file has changed.
                .build();
        register(inode, thawed);
        return thawed;
    }

    private Content freeze(Content content, long size, int files, long generation) {
        List<Range> own = Generations.ownWritten(content);
        List<SharedRun> runs = new ArrayList<>(content.getSharedList());
        List<Range> unused = content.getGrantedList();
        for (Range range : own) {
            runs.add(SharedRun.newBuilder()
                    .setStart(range.getStart())
                    .setEnd(range.getEnd())
                    .setGeneration(content.getGeneration())
                    .setPool(content.getLayout().getPool())
                    .setSize(size)
                    .build());
            unused = Ranges.minus(unused, range);
        }
        runs.sort(Comparator.comparingLong(SharedRun::getStart));
        if (!own.isEmpty()) {
            long id = ownLayer(content);
            transaction.put(
                    Tables.LAYERS,
                    Key.of(id),
                    Layer.newBuilder().setId(id).addAllRuns(counted(own, files)).build());
        }
        purgeOwn(content, unused);
        return content.toBuilder()
                .setGeneration(generation)
                .clearGranted()
                .clearShared()
                .addAllShared(runs)
                .build();
    }

    private static List<CountedRun> counted(List<Range> objects, int files) {
        return objects.stream()
                .map(range -> CountedRun.newBuilder()
                        .setStart(range.getStart())
                        .setEnd(range.getEnd())
                        .setFiles(files)
                        .build())
                .toList();
    }

    private void unregister(long inode, Content content) {
        if (Generations.needsOwnRecord(inode, content)) {
            transaction.delete(Tables.LAYERS, Key.of(ownLayer(content)));
        }
    }

    private void drop(Content content, SharedRun run) {
        Layer layer = find(content, run);
        purge(
                content,
                run.getPool(),
                run.getGeneration(),
                Counts.shownOnce(layer.getRunsList(), Generations.objectsOf(run)));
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

    private void purgeOwn(Content content, List<Range> objects) {
        purge(content, content.getLayout().getPool(), content.getGeneration(), objects);
    }

    private void purge(Content content, int pool, long generation, List<Range> objects) {
        if (!objects.isEmpty()) {
            purger.purge(
                    transaction,
                    Content.newBuilder()
                            .setId(content.getId())
                            .setLayout(content.getLayout().toBuilder().setPool(pool))
                            .setGeneration(generation)
                            .addAllGranted(objects));
        }
    }

    /** Only the objects of a file's last stripe can end early. */
    private static long bytesIn(Layout layout, List<Range> objects, long size) {
        long bytes = 0;
        for (Range range : objects) {
            long last = Math.max(range.getStart(), range.getEnd() - Layouts.count(layout));
            bytes += (last - range.getStart()) * layout.getObjectSize();
            for (long index = last; index < range.getEnd(); index++) {
                bytes += Extent.lengthBefore(layout, index, size);
            }
        }
        return bytes;
    }

    private static long ownLayer(Content content) {
        return Generations.layer(content.getId(), content.getGeneration());
    }
}
