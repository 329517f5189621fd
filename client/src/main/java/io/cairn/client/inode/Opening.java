package io.cairn.client.inode;

import com.google.protobuf.ByteString;
import io.cairn.client.behind.WriteBehind;
import io.cairn.client.capability.Forecast;
import io.cairn.client.capability.HeldInode;
import io.cairn.client.capability.Holder;
import io.cairn.client.cluster.Futures;
import io.cairn.client.file.Birth;
import io.cairn.client.file.FileHandle;
import io.cairn.client.file.OpenFiles;
import io.cairn.protocol.route.Locations;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.CreateFile;
import io.cairn.protocol.wire.Interest;
import io.cairn.protocol.wire.Location;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Open;
import io.cairn.protocol.wire.User;
import java.util.concurrent.CompletableFuture;

/** Opens and creates files, without a request where capabilities allow. */
final class Opening {

    private final Holder holder;
    private final OpenFiles files;
    private final DirectoryClaims directories;
    private final Lookups lookups;
    private final WriteBehind behind;

    Opening(Holder holder, OpenFiles files, DirectoryClaims directories, Lookups lookups, WriteBehind behind) {
        this.holder = holder;
        this.files = files;
        this.directories = directories;
        this.lookups = lookups;
        this.behind = behind;
    }

    /** A write may land at any time, so all that is queued goes first. An open file has no queued change but its create. */
    CompletableFuture<FileHandle> open(long inode, boolean write, boolean lazy) {
        return (write ? behind.flush() : behind.settle(inode))
                .thenCompose(settled -> openNow(inode, write, lazy))
                .thenCompose(handle -> behind.settle(inode).thenApply(settled -> handle));
    }

    CompletableFuture<Created> create(
            User user, long directory, ByteString name, int mode, boolean exclusive, boolean lazy) {
        return behind.additions
                .create(user, directory, name, mode, lazy)
                .thenCompose(queued -> queued.map(file -> CompletableFuture.completedFuture(
                                new Created(lookups.found(directory, name, file.attributes()), file.handle())))
                        .orElseGet(() -> createUnqueued(user, directory, name, mode, exclusive, lazy)));
    }

    private CompletableFuture<FileHandle> openNow(long inode, boolean write, boolean lazy) {
        HeldInode held = holder.find(inode);
        if (files.isUnborn(inode)
                || (held != null && holder.trusts(held) && holder.isTrusted() && !(write && isReadOnly(held)))) {
            return CompletableFuture.completedFuture(files.open(inode, write, lazy));
        }
        Open.Builder open = Open.newBuilder()
                .setLocation(Locations.of(inode))
                .setRead(!write)
                .setWrite(write);
        MetadataRequest.Builder request = MetadataRequest.newBuilder().setOpen(open);
        if (lookups.want() == Interest.INTEREST_NONE && !write && !files.isOpen(inode)) {
            return lookups.ask(request).thenApply(reply -> files.openUnnoticed(reply, lazy));
        }
        return holder.open(request.setWant(files.want())).thenApply(reply -> files.open(inode, write, lazy));
    }

    private CompletableFuture<Created> createUnqueued(
            User user, long directory, ByteString name, int mode, boolean exclusive, boolean lazy) {
        CreateFile create = CreateFile.newBuilder()
                .setLocation(Locations.of(directory, name))
                .setMode(mode)
                .build();
        DirectoryClaims.Claimed claimed = directories.forCreating(directory, name);
        if (claimed == null || (mode & ~Forecast.PERMISSIONS) != 0 || !holder.isTrusted()) {
            return createNow(user, create, exclusive, lazy);
        }
        return claimed.session.reserveContent(claimed.layout.getPool()).thenCompose(content -> {
            // Reserving may have taken a while. An id that goes unused is purged with the session.
            HeldInode parent = holder.find(directory);
            Attributes above = parent == null ? null : parent.attributes();
            if (above == null || !claimed.equals(directories.forCreating(directory, name))) {
                return createNow(user, create, exclusive, lazy);
            }
            Attributes attributes =
                    Forecast.file(content, user, above, mode, holder.backend().wallTime());
            Birth birth = Birth.visible(create, user, attributes);
            FileHandle handle = files.openUnborn(claimed.session, content, claimed.layout, birth, lazy);
            directories.created(above, name, attributes, birth);
            Found found = new Found(new Seen(attributes, false, 0), holder.lends(parent), holder.leaseEnd(parent));
            return CompletableFuture.completedFuture(new Created(found, handle));
        });
    }

    private static boolean isReadOnly(HeldInode held) {
        Attributes attributes = held.attributes();
        return attributes != null && attributes.getReadOnly();
    }

    private CompletableFuture<Created> createNow(User user, CreateFile create, boolean exclusive, boolean lazy) {
        Location at = create.getLocation();
        return behind.changeNames(
                at.getBase(),
                () -> directories.adding(at.getBase(), at.getPath(), () -> sendCreate(user, create, exclusive, lazy)));
    }

    private CompletableFuture<Created> sendCreate(User user, CreateFile create, boolean exclusive, boolean lazy) {
        long directory = create.getLocation().getBase();
        ByteString name = create.getLocation().getPath();
        CreateFile.Builder full = create.toBuilder()
                .setIfExists(exclusive ? CreateFile.IfExists.FAIL : CreateFile.IfExists.OPEN)
                .setWantBuffer(true);
        Long unborn = directories.unborn(directory, name);
        return (unborn == null ? Futures.done() : files.born(unborn))
                .thenCompose(born -> directories.createIn(
                        directory,
                        wantDirectory -> holder.change(MetadataRequest.newBuilder()
                                .setCreateFile(full.setWantDirectory(wantDirectory && holder.isTrusted()))
                                .setOnBehalfOf(user)
                                .setWant(lookups.want()))))
                .thenApply(reply -> {
                    FileHandle handle = files.openCreated(reply, lazy);
                    return new Created(lookups.found(directory, name, reply.getAttributes()), handle);
                });
    }
}
