package io.cairn.client.behind;

import com.google.protobuf.ByteString;
import io.cairn.client.behind.Editor.Slot;
import io.cairn.client.capability.Forecast;
import io.cairn.client.capability.Holder;
import io.cairn.client.cluster.Futures;
import io.cairn.client.file.Birth;
import io.cairn.client.file.FileHandle;
import io.cairn.client.file.OpenFiles;
import io.cairn.protocol.Limits;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.BatchStep;
import io.cairn.protocol.wire.CreateFile;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.MakeDirectory;
import io.cairn.protocol.wire.MakeSymlink;
import io.cairn.protocol.wire.User;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;

/** Makes files, directories and symbolic links behind. A result is empty if the shard must be asked instead. */
public final class Additions {
    public record Opened(Attributes attributes, FileHandle handle) {}

    private final Holder holder;
    private final OpenFiles files;
    private final ChangeQueue queue;
    private final Ownership ownership;
    private final Editor editor;

    Additions(Holder holder, OpenFiles files, ChangeQueue queue, Ownership ownership, Editor editor) {
        this.holder = holder;
        this.files = files;
        this.queue = queue;
        this.ownership = ownership;
        this.editor = editor;
    }

    public CompletableFuture<Optional<Opened>> create(
            User user, long directory, ByteString name, int mode, boolean lazy) {
        return add((mode & ~Forecast.PERMISSIONS) == 0, directory, name, (slot, inode) -> {
            BatchStep.Builder step = editor.step();
            long number = queue.last() + 1;
            CreateFile create = CreateFile.newBuilder()
                    .setLocation(slot.location())
                    .setMode(mode)
                    .build();
            Attributes made = Forecast.file(inode, user, slot.parent(), mode, step.getTime());
            NewFile file = new NewFile(create, user, made, files, () -> Futures.background(queue.flush(number)));
            Birth birth = file.birth;
            FileHandle handle = files.openUnborn(slot.directory().session, inode, slot.directory().layout, birth, lazy);
            editor.begin(slot.directory(), user, step, new Loss.Item("create", directory, name), file)
                    .add(slot, birth::attributes, file);
            return new Opened(made, handle);
        });
    }

    public CompletableFuture<Optional<Attributes>> makeDirectory(User user, long directory, ByteString name, int mode) {
        return add(ownership.hasRoom(), directory, name, (slot, inode) -> {
            Owned parent = slot.directory();
            BatchStep.Builder step = editor.step()
                    .setInode(inode)
                    .setMakeDirectory(MakeDirectory.newBuilder()
                            .setLocation(slot.location())
                            .setMode(mode));
            Attributes made = Forecast.directory(inode, user, slot.parent(), mode, step.getTime());
            Editor.Entry entry = editor.begin(parent, user, step, new Loss.Item("mkdir", directory, name), null);
            entry.add(slot, () -> made, null);
            ownership.made(new Owned(
                    inode,
                    parent.session,
                    parent.layout,
                    entry.number,
                    holder.backend().nanoTime()));
            return made;
        });
    }

    public CompletableFuture<Optional<Attributes>> makeSymlink(
            User user, long directory, ByteString name, ByteString target) {
        boolean valid = !target.isEmpty()
                && target.size() <= Limits.PATH_BYTES
                && target.toStringUtf8().indexOf(0) < 0;
        return add(valid, directory, name, (slot, inode) -> {
            BatchStep.Builder step = editor.step()
                    .setInode(inode)
                    .setMakeSymlink(MakeSymlink.newBuilder()
                            .setLocation(slot.location())
                            .setTarget(target));
            Attributes made = Forecast.symlink(inode, user, slot.parent(), target, step.getTime());
            editor.begin(slot.directory(), user, step, new Loss.Item("symlink", directory, name), null)
                    .add(slot, () -> made, null);
            return made;
        });
    }

    /** @param make is given a vacant slot and a number for the inode */
    private <T> CompletableFuture<Optional<T>> add(
            boolean possible, long directory, ByteString name, BiFunction<Slot, Long, T> make) {
        if (!possible) {
            return CompletableFuture.completedFuture(Optional.empty());
        }
        return ownership
                .obtain(directory, false)
                .thenCompose(obtained -> queue.room())
                .thenCompose(room -> {
                    Owned owned = editor.usable(directory);
                    return owned == null
                            ? CompletableFuture.completedFuture(Optional.<T>empty())
                            : addIn(owned, name, make);
                });
    }

    /** Reserving may take a while. A number that goes unused is purged with the session. */
    private <T> CompletableFuture<Optional<T>> addIn(Owned owned, ByteString name, BiFunction<Slot, Long, T> make) {
        CompletableFuture<Optional<T>> added = owned.session
                .reserveContent(owned.layout.getPool())
                .thenApply(inode -> Optional.ofNullable(editor.slot(owned.inode, name))
                        .filter(slot ->
                                slot.occupant() == null && slot.directory().equals(owned))
                        .map(slot -> make.apply(slot, inode)));
        return Futures.recover(added, ErrorCode.FORGOTTEN, () -> CompletableFuture.completedFuture(Optional.empty()));
    }
}
