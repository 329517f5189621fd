package io.cairn.client.behind;

import com.google.protobuf.ByteString;
import io.cairn.client.behind.Editor.Slot;
import io.cairn.client.capability.Forecast;
import io.cairn.client.capability.Holder;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.route.Locations;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.BatchStep;
import io.cairn.protocol.wire.Remove;
import io.cairn.protocol.wire.Rename;
import io.cairn.protocol.wire.SetAttributes;
import io.cairn.protocol.wire.User;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;

/** Removes, renames and changes attributes behind. A result is false if the shard must be asked instead. */
public final class Alterations {
    /** For this long after an rmdir, a tree seems to be going, so its directories are asked for together. */
    private static final long FELLING_NANOS = Duration.ofSeconds(1).toNanos();

    private final Holder holder;
    private final ChangeQueue queue;
    private final Overlay overlay;
    private final Ownership ownership;
    private final Knowledge knowledge;
    private final Editor editor;
    private final LongConsumer onDeleted;
    private long fellingUntil;

    Alterations(
            Holder holder,
            ChangeQueue queue,
            Overlay overlay,
            Ownership ownership,
            Knowledge known,
            Editor editor,
            LongConsumer onDeleted) {
        this.holder = holder;
        this.queue = queue;
        this.overlay = overlay;
        this.ownership = ownership;
        this.knowledge = known;
        this.editor = editor;
        this.onDeleted = onDeleted;
        fellingUntil = holder.backend().nanoTime();
    }

    public CompletableFuture<Boolean> remove(User user, long directory, ByteString name, Remove.Expect expect) {
        long now = holder.backend().nanoTime();
        boolean felling = now - fellingUntil < 0;
        if (expect == Remove.Expect.DIRECTORY) {
            fellingUntil = now + FELLING_NANOS;
        }
        return ownership
                .obtain(directory, felling)
                .thenCompose(obtained -> {
                    Long victim = expect == Remove.Expect.DIRECTORY ? knowledge.name(directory, name) : null;
                    return victim == null || victim == 0 || editor.usable(directory) == null
                            ? Futures.done()
                            : ownership.obtain(victim, false);
                })
                .thenCompose(obtained -> queue.room())
                .thenApply(room -> removeNow(user, directory, name, expect));
    }

    public CompletableFuture<Boolean> rename(User user, Rename rename) {
        if (rename.getExchange()) {
            return CompletableFuture.completedFuture(false);
        }
        return ownership
                .obtain(rename.getFrom().getBase(), false)
                .thenCompose(obtained -> ownership.obtain(rename.getTo().getBase(), false))
                .thenCompose(obtained -> queue.room())
                .thenApply(room -> renameNow(user, rename));
    }

    /** Only for what this client has made, and no other has seen. */
    public CompletableFuture<Boolean> setAttributes(User user, long inode, SetAttributes change) {
        return queue.room().thenApply(room -> setNow(user, inode, change));
    }

    private boolean removeNow(User user, long directory, ByteString name, Remove.Expect expect) {
        Slot slot = editor.slot(directory, name);
        Attributes victim = slot == null ? null : slot.occupant();
        if (slot == null || victim == null) {
            return false;
        }
        Owned emptied = expect == Remove.Expect.DIRECTORY ? editor.usable(victim.getInode()) : null;
        boolean allowed = expect == Remove.Expect.DIRECTORY
                ? emptied != null && emptied.isKnownEmpty() && emptied.session.equals(slot.directory().session)
                : editor.isPrivate(slot.directory(), victim);
        if (!allowed) {
            return false;
        }
        BatchStep.Builder step = editor.step()
                .setRemove(Remove.newBuilder().setLocation(slot.location()).setExpect(expect));
        Editor.Entry entry = editor.begin(slot.directory(), user, step, new Loss.Item("remove", directory, name), null);
        entry.bind(slot, 0, emptied == null ? 0 : -1);
        drop(entry, victim);
        if (emptied != null) {
            entry.restsOn(emptied);
            ownership.removed(emptied);
        }
        return true;
    }

    private boolean renameNow(User user, Rename rename) {
        Slot from = editor.slot(rename.getFrom().getBase(), rename.getFrom().getPath());
        Slot to = editor.slot(rename.getTo().getBase(), rename.getTo().getPath());
        Attributes source = from == null ? null : from.occupant();
        if (from == null || to == null || source == null || !mayMove(from, source, to, rename.getReplace())) {
            return false;
        }
        Loss.Item description = new Loss.Item("rename to", to.directory().inode, to.name());
        Editor.Entry entry = editor.begin(from.directory(), user, editor.step().setRename(rename), description, null);
        entry.bind(from, 0, 0);
        entry.bind(to, source.getInode(), 0);
        entry.show(Forecast.renamed(source, entry.time), to);
        Owned moved = ownership.find(source.getInode());
        if (moved != null) {
            entry.restsOn(moved);
        }
        Attributes victim = to.occupant();
        if (victim != null) {
            drop(entry, victim);
        }
        return true;
    }

    /** Only the shard can tell whether a directory would come to lie in itself, or is known at other shards. */
    private boolean mayMove(Slot from, Attributes source, Slot to, boolean replace) {
        Attributes victim = to.occupant();
        if (Forecast.isDirectory(source)) {
            Owned moved = editor.usable(source.getInode());
            return moved != null
                    && moved.madeBy != 0
                    && victim == null
                    && from.directory().equals(to.directory());
        }
        return from.directory().session.equals(to.directory().session)
                && editor.isPrivate(from.directory(), source)
                && (victim == null
                        || (replace
                                && victim.getInode() != source.getInode()
                                && editor.isPrivate(to.directory(), victim)));
    }

    private boolean setNow(User user, long inode, SetAttributes change) {
        Overlay.Shadow shadow = overlay.find(inode);
        Overlay.Name newAt = shadow == null ? null : shadow.newAt();
        Owned directory = editor.usable(newAt == null ? inode : newAt.directory());
        Attributes before = directory == null ? null : knowledge.attributes(inode);
        if (directory == null
                || before == null
                || !(newAt == null ? directory.madeBy != 0 : editor.isPrivate(directory, before))
                || !Forecast.covers(before, change)) {
            return false;
        }
        BatchStep.Builder step =
                editor.step().setSetAttributes(change.toBuilder().setLocation(Locations.of(inode)));
        ByteString name = newAt == null ? ByteString.EMPTY : newAt.name();
        editor.begin(directory, user, step, new Loss.Item("set attributes of", directory.inode, name), null)
                .show(Forecast.changed(before, change, step.getTime()), null);
        return true;
    }

    private void drop(Editor.Entry entry, Attributes victim) {
        entry.show(Forecast.removed(victim, entry.time), null);
        if (victim.getType() == Attributes.Type.FILE) {
            onDeleted.accept(victim.getInode());
            holder.forgetDeleted(victim.getInode());
        }
    }
}
