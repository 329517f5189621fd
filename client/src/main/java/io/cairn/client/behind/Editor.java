package io.cairn.client.behind;

import com.google.protobuf.ByteString;
import io.cairn.client.capability.Forecast;
import io.cairn.client.capability.Holder;
import io.cairn.client.file.OpenFiles;
import io.cairn.protocol.Limits;
import io.cairn.protocol.route.Locations;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.BatchStep;
import io.cairn.protocol.wire.Location;
import io.cairn.protocol.wire.User;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Says where a change may be made behind, and keeps the queue, the overlay and the directories in step with it. */
final class Editor {
    /** A name that may be changed now, and what it stands for. */
    record Slot(
            Owned directory,
            Attributes parent,
            ByteString name,
            @Nullable Attributes occupant) {
        Location location() {
            return Locations.of(directory.inode, name);
        }

        Overlay.Name key() {
            return new Overlay.Name(directory.inode, name);
        }
    }

    private final Holder holder;
    private final OpenFiles files;
    private final ChangeQueue queue;
    private final Overlay overlay;
    private final Ownership ownership;
    private final Knowledge knowledge;

    /** How many ordinary requests may be changing each inode. */
    private final Map<Long, Integer> busy = new HashMap<>();

    Editor(Holder holder, OpenFiles files, ChangeQueue queue, Overlay overlay, Ownership ownership, Knowledge known) {
        this.holder = holder;
        this.files = files;
        this.queue = queue;
        this.overlay = overlay;
        this.ownership = ownership;
        this.knowledge = known;
    }

    void countRequest(long inode, int change) {
        busy.merge(inode, change, (count, more) -> count + more == 0 ? null : count + more);
    }

    /** Null unless changes may be queued in the directory now. */
    @Nullable
    Owned usable(long directory) {
        Owned owned = ownership.find(directory);
        return owned != null && !owned.leaving && !busy.containsKey(directory) && knowledge.holds(owned.session)
                ? owned
                : null;
    }

    /** Null if only the shard can judge a change of this name. */
    @Nullable
    Slot slot(long directory, ByteString name) {
        Owned owned = usable(directory);
        Attributes parent = owned == null || !isPlain(name) ? null : knowledge.attributes(directory);
        Long inode = parent == null ? null : knowledge.name(directory, name);
        if (owned == null || parent == null || parent.getLinks() == 0 || inode == null) {
            return null;
        }
        Attributes occupant = inode == 0 ? null : knowledge.attributes(inode);
        return inode != 0 && occupant == null ? null : new Slot(owned, parent, name, occupant);
    }

    /** Whether anything but a directory may be changed with nobody noticing before a recall of its directory. */
    boolean isPrivate(Owned directory, Attributes inode) {
        Overlay.Shadow shadow = overlay.find(inode.getInode());
        NewFile file = shadow == null ? null : shadow.file();
        return !Forecast.isDirectory(inode)
                && inode.getLinks() == 1
                && (directory.unshared || (shadow != null && shadow.newAt() != null))
                && !busy.containsKey(inode.getInode())
                && (!files.isOpen(inode.getInode()) || (file != null && file.isClosed()));
    }

    /** Queues a change that rests on a directory. The caller then enters what it does. */
    Entry begin(Owned directory, User user, BatchStep.Builder step, Loss.Item description, @Nullable NewFile file) {
        long number = queue.add(directory.session, step.setUser(user), description, file);
        Entry entry = new Entry(number, step.getTime(), directory);
        entry.restsOn(directory);
        return entry;
    }

    BatchStep.Builder step() {
        return BatchStep.newBuilder().setTime(holder.backend().wallTime());
    }

    private static boolean isPlain(ByteString name) {
        if (name.isEmpty() || name.size() > Limits.NAME_BYTES) {
            return false;
        }
        boolean dots = name.size() <= 2;
        for (int i = 0; i < name.size(); i++) {
            if (name.byteAt(i) == '/' || name.byteAt(i) == 0) {
                return false;
            }
            dots &= name.byteAt(i) == '.';
        }
        return !dots;
    }

    /** The effects of one queued change. */
    final class Entry {
        final long number;
        final long time;
        private final Owned home;

        private Entry(long number, long time, Owned home) {
            this.number = number;
            this.time = time;
            this.home = home;
        }

        void restsOn(Owned directory) {
            directory.lastChange = number;
            directory.usedAt = holder.backend().nanoTime();
        }

        /** Enters a new inode under its name. */
        void add(Slot slot, Supplier<Attributes> attributes, @Nullable NewFile file) {
            Attributes made = attributes.get();
            bind(slot, made.getInode(), Forecast.isDirectory(made) ? 1 : 0);
            Overlay.Name newAt = Forecast.isDirectory(made) ? null : slot.key();
            overlay.put(made.getInode(), new Overlay.Shadow(number, home.session, attributes, newAt, file));
        }

        /** Lets a name stand for an inode, or with 0 for none. */
        void bind(Slot slot, long inode, int moreSubdirectories) {
            restsOn(slot.directory());
            if (slot.occupant() != null) {
                slot.directory().removed(slot.name());
            }
            if (inode != 0) {
                slot.directory().added(slot.name());
            }
            overlay.put(slot.key(), new Overlay.Binding(number, home.session, inode));
            show(Forecast.withOtherNames(slot.parent(), moreSubdirectories, time), null);
        }

        /** @param movedTo the inode's new name, if it has one */
        void show(Attributes attributes, @Nullable Slot movedTo) {
            Overlay.Shadow before = overlay.find(attributes.getInode());
            Overlay.Name newAt = before == null ? null : before.newAt();
            overlay.put(
                    attributes.getInode(),
                    new Overlay.Shadow(
                            number,
                            home.session,
                            () -> attributes,
                            newAt == null || movedTo == null ? newAt : movedTo.key(),
                            before == null ? null : before.file()));
        }
    }
}
