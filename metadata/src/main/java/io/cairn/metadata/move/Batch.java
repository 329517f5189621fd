package io.cairn.metadata.move;

import com.google.protobuf.ByteString;
import com.google.protobuf.Empty;
import io.cairn.consensus.Key;
import io.cairn.consensus.Row;
import io.cairn.consensus.Transaction;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Place;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tables;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.stored.EntryRecord;
import io.cairn.metadata.stored.MoveTask;
import io.cairn.metadata.stored.XattrSet;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;

/** Chooses what one transaction takes from this shard. Inodes follow their names as far as they fit and are idle. */
final class Batch {
    static final int MAX_NAMES = 1024;

    /** With the names and the largest inode, this stays well within a transaction. */
    private static final int FULL_BYTES = Transaction.MAX_BYTES / 8;

    private static final int MAX_ALIASES = 1024;

    /** A name that goes, with what is stored under it here. */
    record Name(Place place, EntryRecord entry, int to) {}

    /** An inode that goes, with its other rows. */
    record Departure(Inode inode, int to, List<Row<Empty>> aliases, List<XattrSet> xattrs) {}

    private final Site site;
    private final Idleness idleness;
    private final List<Name> names = new ArrayList<>();
    private final Map<Long, Departure> departures = new LinkedHashMap<>();
    private final Queue<Name> subdirectories = new ArrayDeque<>();
    private final Map<Long, MoveTask> followUps = new LinkedHashMap<>();
    private long bytes;

    Batch(Site site, Idleness idleness) {
        this.site = site;
        this.idleness = idleness;
    }

    boolean isFull() {
        return names.size() >= MAX_NAMES || departures.size() > MAX_NAMES || bytes >= FULL_BYTES;
    }

    /** Whether a directory of this shard can go with all its names. */
    boolean hasRoomFor(Inode directory) {
        return !isFull()
                && !directory.stored().hasPartition()
                && names.size() + directory.stored().getEntries() <= MAX_NAMES;
    }

    /** For a directory that there is room for, and on which nobody holds anything. */
    void addWhole(Inode directory, int to) {
        addInode(directory, to);
        if (directory.stored().getEntries() > 0) {
            site.rowsIn(directory.number(), ByteString.EMPTY, MAX_NAMES).forEach(row -> addName(row, to, true));
        }
    }

    void addName(Row<EntryRecord> row, int to, boolean withSubtree) {
        Name name = new Name(new Place(row.key().longAt(0), Tree.nameOf(row)), row.value(), to);
        names.add(name);
        if (!name.entry().hasAttributes()) {
            return;
        }
        Inode inode = new Inode(name.place(), name.entry());
        if (!inode.isDirectory()) {
            offer(inode, to);
        } else if (withSubtree) {
            subdirectories.add(name);
        }
    }

    /** Takes anything but a directory, if it can. */
    void offer(Inode inode, int to) {
        if (bytes < FULL_BYTES && idleness.mayTake(site, inode)) {
            addInode(inode, to);
        }
    }

    /** Takes it without its names, unless it has more of its own than one transaction can carry. */
    void addInode(Inode inode, int to) {
        Key key = Key.of(inode.number());
        List<Row<Empty>> aliases =
                inode.hasOneName() ? List.of() : site.local().scan(Tables.ALIASES, key, null, MAX_ALIASES + 1);
        if (aliases.size() > MAX_ALIASES) {
            return;
        }
        XattrSet xattrs = inode.attributes().getHasXattrs() ? site.local().get(Tables.XATTRS, key) : null;
        departures.put(inode.number(), new Departure(inode, to, aliases, xattrs == null ? List.of() : List.of(xattrs)));
        bytes += inode.stored().getSerializedSize()
                + (xattrs == null ? 0 : xattrs.getSerializedSize())
                + aliases.stream().mapToInt(alias -> alias.key().length()).sum();
    }

    /** Takes the directories whose names have been added, level by level. Those that must wait get a task. */
    void descend() {
        while (!subdirectories.isEmpty()) {
            Name name = subdirectories.remove();
            Inode directory = new Inode(name.place(), name.entry());
            int pin = Pins.on(directory);
            if ((pin != 0 && pin != name.to())
                    || departures.containsKey(directory.number())
                    || site.local().get(Tables.MOVE_QUEUE, Key.of(directory.number())) != null) {
                continue;
            }
            if (hasRoomFor(directory) && idleness.mayTake(site, directory)) {
                addWhole(directory, name.to());
            } else {
                followUps.put(
                        directory.number(),
                        MoveTask.newBuilder().setTo(name.to()).build());
            }
        }
    }

    /** Call it when all is added, before anything is locked. It ends the try while a recall is worth waiting for. */
    void close() throws Refusal {
        idleness.close(site, departures.keySet());
    }

    /** Makes the moves, or ends the try for want of locks. Returns whether anything went. */
    boolean ship() {
        if (names.isEmpty() && departures.isEmpty()) {
            return false;
        }
        new Shipment(site, names, departures).write();
        followUps.forEach((directory, task) -> site.local().put(Tables.MOVE_QUEUE, Key.of(directory), task));
        return true;
    }
}
