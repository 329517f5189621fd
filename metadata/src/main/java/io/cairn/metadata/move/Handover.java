package io.cairn.metadata.move;

import static io.cairn.metadata.stored.Unit.Grip.LOCK;

import com.google.protobuf.ByteString;
import io.cairn.consensus.Key;
import io.cairn.consensus.Row;
import io.cairn.metadata.capability.Need;
import io.cairn.metadata.span.Want;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Partitions;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.metadata.stored.MoveTask;
import io.cairn.metadata.stored.Partition;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.layout.NameHash;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One try at the next step of a directory's task. A small directory goes at once, with as much below it as fits. Any
 * other hands over its names behind a cursor, then its inode, and then the task, if others have names to give.
 */
final class Handover {
    /** Few of their names may be in the slices that go. */
    private static final int PAGES_AT_ONCE = 4;

    private static final int TASKS_AT_ONCE = 128;

    private final Site site;
    private final Idleness idleness;
    private final Batch batch;
    private final long number;

    Handover(Site site, Idleness idleness, long directory) {
        this.site = site;
        this.idleness = idleness;
        this.batch = new Batch(site, idleness);
        this.number = directory;
    }

    /** Whether a directory of this shard could leave it now. */
    static boolean mayLeave(Site site, Inode directory) {
        return directory.number() != Defaults.ROOT_INODE
                && site.span().owns(directory.number())
                && !Idleness.isTied(site, directory);
    }

    /** Returns false if the task must wait for another shard. */
    boolean step() throws Refusal {
        MoveTask task = site.local().get(Tables.MOVE_QUEUE, Key.of(number));
        Inode directory = task == null ? null : site.directory(number);
        if (task == null || directory == null) {
            finish(number);
            return true;
        }
        Partition partition = directory.stored().getPartition();
        if (!Partitions.isMoving(partition)) {
            begin(directory, task);
        } else if (Slices.giverOf(partition) == site.shard()) {
            moveNames(directory, partition, task);
        } else {
            // It has a task already, unless the directory is a snapshot's copy, or was restored.
            pass(Slices.giverOf(partition), MoveTask.getDefaultInstance(), false);
            return false;
        }
        return true;
    }

    private void begin(Inode directory, MoveTask task) throws Refusal {
        int self = site.shard();
        List<Integer> now = Slices.of(directory, site.span().shardOfInode(number));
        List<Integer> goal = Slices.goalOf(task, now, self);
        List<Integer> next = Slices.each(slice -> (now.get(slice) == self ? goal : now).get(slice));
        if (!followsPin(directory, task)) {
            finish(number);
        } else if (goesWhole(directory, task)) {
            moveWhole(directory, task);
        } else if (!next.equals(now)) {
            moveNames(directory, setOut(now, next), task);
        } else if (takesInode(directory, task)) {
            moveInode(directory, now, task.getTo());
        } else {
            if (!goal.equals(now)) {
                pass(Slices.firstGiver(now, goal), task, true);
            }
            finish(number);
        }
    }

    /** New names mostly sort just after the latest. A cursor that came from behind might never catch up with them. */
    private Partition setOut(List<Integer> from, List<Integer> to) {
        ByteString origin = site.popularity().latestNameIn(number);
        return Partition.newBuilder()
                .addAllBefore(from)
                .addAllSlices(to)
                .setOrigin(origin)
                .setCursor(origin)
                .build();
    }

    /** A pin may be newer than the task. */
    private boolean followsPin(Inode directory, MoveTask task) throws Refusal {
        int pin = Pins.binding(site.span(), directory);
        return pin == 0 || pin == task.getTo();
    }

    private boolean takesInode(Inode directory, MoveTask task) {
        return task.getTo() != 0 && task.getTo() != site.shard() && mayLeave(site, directory);
    }

    private boolean goesWhole(Inode directory, MoveTask task) {
        return takesInode(directory, task) && batch.hasRoomFor(directory);
    }

    private void moveWhole(Inode directory, MoveTask task) throws Refusal {
        site.guard().require(Need.CHANGE, directory);
        take(directory, task);
        // A wide tree leaves many small tasks.
        for (Row<MoveTask> row : site.local().scan(Tables.MOVE_QUEUE, Key.EMPTY, Key.of(number), TASKS_AT_ONCE)) {
            long other = row.key().longAt(0);
            Inode next = !batch.isFull() && site.span().owns(other) ? site.directory(other) : null;
            if (next != null
                    && row.value().getTo() == task.getTo()
                    && goesWhole(next, task)
                    && followsPin(next, task)
                    && idleness.mayTake(site, next)) {
                take(next, task);
            }
        }
        batch.close();
        batch.ship();
    }

    private void take(Inode directory, MoveTask task) {
        finish(directory.number());
        batch.addWhole(directory, task.getTo());
        batch.descend();
    }

    private void moveNames(Inode directory, Partition partition, MoveTask task) throws Refusal {
        if (site.span().owns(number)) {
            site.guard().require(Need.CHANGE, directory);
        }
        ByteString cursor = gather(partition, !task.getLeavesSubtrees());
        batch.descend();
        batch.close();
        if (cursor == null) {
            store(atRest(directory, partition.getSlicesList(), site.span().shardOfInode(number)));
        } else {
            store(directory.with(directory.stored().toBuilder()
                    .setPartition(partition.toBuilder().setCursor(cursor))));
        }
        batch.ship();
        for (int receiver : Slices.receiversOf(partition)) {
            site.span().require(List.of(Shipment.allNames(receiver, number)));
            Seams.noteBlindly(site.at(receiver), number);
        }
    }

    /** Adds the next names that go. Returns the last that it has passed, or null if it is back at its origin. */
    private @Nullable ByteString gather(Partition partition, boolean withSubtrees) {
        ByteString origin = partition.getOrigin();
        ByteString cursor = partition.getCursor();
        boolean hasWrapped = Partitions.hasWrapped(partition);
        for (int page = 0; page < PAGES_AT_ONCE && !batch.isFull(); page++) {
            List<Row<EntryRecord>> rows = site.rowsIn(number, cursor, Batch.MAX_NAMES);
            for (Row<EntryRecord> row : rows) {
                ByteString name = Tree.nameOf(row);
                if (hasWrapped && Partitions.isAfter(name, origin)) {
                    return null;
                }
                if (batch.isFull()) {
                    return cursor;
                }
                int slice = NameHash.sliceOf(name);
                if (partition.getBefore(slice) != partition.getSlices(slice)) {
                    batch.addName(row, partition.getSlices(slice), withSubtrees);
                }
                if (name.equals(origin)) {
                    return null;
                }
                cursor = name;
            }
            if (rows.size() < Batch.MAX_NAMES) {
                if (hasWrapped || origin.isEmpty()) {
                    return null;
                }
                hasWrapped = true;
                cursor = ByteString.EMPTY;
            }
        }
        return cursor;
    }

    private void moveInode(Inode directory, List<Integer> slices, int to) throws Refusal {
        site.guard().require(Need.CHANGE, directory);
        Inode settled = atRest(directory, slices, to);
        store(settled);
        batch.addInode(settled, to);
        batch.ship();
        Seams.note(site.local(), number);
    }

    /**
     * With what the holders have counted, since nobody asks one that has no slice left. Storing it clears their counts.
     */
    private Inode atRest(Inode directory, List<Integer> slices, int home) throws Refusal {
        site.span().requireExact(directory);
        Inode exact = new Tree(site.span()).referenced(number);
        EntryRecord.Builder record = exact.stored().toBuilder().clearPartition();
        if (!slices.equals(Slices.allAt(home))) {
            record.setPartition(Partition.newBuilder().addAllSlices(slices));
        }
        return exact.with(record);
    }

    private void store(Inode directory) {
        site.span().put(Tables.ENTRIES, directory.place().key(), directory.stored());
    }

    private void pass(int shard, MoveTask task, boolean replaces) {
        Key key = Key.of(number);
        site.span().require(List.of(Want.row(shard, Tables.MOVE_QUEUE, key, LOCK)));
        if (replaces || site.at(shard).get(Tables.MOVE_QUEUE, key) == null) {
            site.at(shard).put(Tables.MOVE_QUEUE, key, task);
        }
    }

    private void finish(long directory) {
        site.local().delete(Tables.MOVE_QUEUE, Key.of(directory));
    }
}
