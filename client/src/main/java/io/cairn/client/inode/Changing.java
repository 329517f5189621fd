package io.cairn.client.inode;

import com.google.protobuf.ByteString;
import io.cairn.client.behind.WriteBehind;
import io.cairn.client.capability.Holder;
import io.cairn.client.cluster.Futures;
import io.cairn.client.file.OpenFiles;
import io.cairn.protocol.route.Locations;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.CreateFile;
import io.cairn.protocol.wire.Location;
import io.cairn.protocol.wire.MakeDirectory;
import io.cairn.protocol.wire.MakeLink;
import io.cairn.protocol.wire.MakeSpecial;
import io.cairn.protocol.wire.MakeSymlink;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Remove;
import io.cairn.protocol.wire.Rename;
import io.cairn.protocol.wire.SetAttributes;
import io.cairn.protocol.wire.SetXattr;
import io.cairn.protocol.wire.User;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Changes names and attributes: behind where that is allowed, and else by a request that follows all that is queued. */
final class Changing {
    private final Holder holder;
    private final OpenFiles files;
    private final DirectoryClaims directories;
    private final Lookups lookups;
    private final WriteBehind behind;

    Changing(Holder holder, OpenFiles files, DirectoryClaims directories, Lookups lookups, WriteBehind behind) {
        this.holder = holder;
        this.files = files;
        this.directories = directories;
        this.lookups = lookups;
        this.behind = behind;
    }

    CompletableFuture<Found> makeDirectory(User user, long directory, ByteString name, int mode) {
        return queuedOr(behind.additions.makeDirectory(user, directory, name, mode), directory, name, () -> {
            MakeDirectory.Builder make = MakeDirectory.newBuilder()
                    .setLocation(Locations.of(directory, name))
                    .setMode(mode)
                    .setWantBuffer(directories.hasRoom() && holder.isTrusted());
            return changeName(directory, name, by(user).setMakeDirectory(make)).thenApply(reply -> {
                directories.granted(reply.getAttributes().getInode(), reply);
                return lookups.found(directory, name, reply.getAttributes());
            });
        });
    }

    CompletableFuture<Found> makeSymlink(User user, long directory, ByteString name, ByteString target) {
        MakeSymlink.Builder make = MakeSymlink.newBuilder()
                .setLocation(Locations.of(directory, name))
                .setTarget(target);
        return queuedOr(
                behind.additions.makeSymlink(user, directory, name, target),
                directory,
                name,
                () -> add(directory, name, by(user).setMakeSymlink(make)));
    }

    CompletableFuture<Found> makeSpecial(
            User user, long directory, ByteString name, Attributes.Type type, int mode, int device) {
        Location location = Locations.of(directory, name);
        MetadataRequest.Builder request = type == Attributes.Type.FILE
                ? by(user).setCreateFile(
                                CreateFile.newBuilder().setLocation(location).setMode(mode))
                : by(user).setMakeSpecial(MakeSpecial.newBuilder()
                        .setLocation(location)
                        .setType(type)
                        .setMode(mode)
                        .setDevice(device));
        return add(directory, name, request);
    }

    CompletableFuture<Found> link(User user, long inode, long directory, ByteString name) {
        MakeLink.Builder make =
                MakeLink.newBuilder().setExisting(Locations.of(inode)).setLocation(Locations.of(directory, name));
        return behind.change(
                inode,
                () -> files.born(inode)
                        .thenCompose(born -> add(directory, name, by(user).setMakeLink(make)))
                        .whenComplete((found, thrown) -> behind.linked()));
    }

    CompletableFuture<Void> remove(User user, long directory, ByteString name, Remove.Expect expect) {
        return behind.alterations
                .remove(user, directory, name, expect)
                .thenCompose(queued ->
                        queued ? Futures.done() : Futures.dropResult(removeNow(user, directory, name, expect)));
    }

    CompletableFuture<Void> rename(User user, Rename rename) {
        long from = rename.getFrom().getBase();
        long to = rename.getTo().getBase();
        Supplier<CompletableFuture<MetadataReply>> send =
                () -> directories.adding(to, rename.getTo().getPath(), () -> renameNow(user, rename));
        return behind.alterations
                .rename(user, rename)
                .thenCompose(queued -> queued
                        ? Futures.done()
                        : Futures.dropResult(behind.changeNames(from, () -> behind.changeNames(to, send))));
    }

    CompletableFuture<Seen> setAttributes(User user, long inode, SetAttributes change) {
        if (!behind.isClosed(inode) && files.changeUnborn(inode, user, change)) {
            return lookups.attributes(inode);
        }
        return behind.alterations
                .setAttributes(user, inode, change)
                .thenCompose(queued ->
                        queued ? lookups.attributes(inode) : behind.change(inode, () -> setNow(user, inode, change)));
    }

    CompletableFuture<MetadataReply> setXattr(long inode, SetXattr change) {
        SetXattr.Builder set = change.toBuilder().setLocation(Locations.of(inode));
        return behind.change(
                inode,
                () -> files.born(inode)
                        .thenCompose(born -> holder.change(
                                MetadataRequest.newBuilder().setSetXattr(set).setWant(lookups.want()))));
    }

    private CompletableFuture<Found> queuedOr(
            CompletableFuture<Optional<Attributes>> queued,
            long directory,
            ByteString name,
            Supplier<CompletableFuture<Found>> request) {
        return queued.thenCompose(made -> made.isPresent()
                ? CompletableFuture.completedFuture(lookups.found(directory, name, made.get()))
                : request.get());
    }

    private CompletableFuture<MetadataReply> removeNow(
            User user, long directory, ByteString name, Remove.Expect expect) {
        Remove.Builder remove =
                Remove.newBuilder().setLocation(Locations.of(directory, name)).setExpect(expect);
        return (expect == Remove.Expect.FILE ? Futures.done() : directories.commitAll())
                .thenCompose(committed -> behind.flush())
                .thenCompose(flushed -> {
                    holder.prepareToUnlink(directory, name);
                    return changeName(directory, name, by(user).setRemove(remove));
                });
    }

    private CompletableFuture<MetadataReply> renameNow(User user, Rename rename) {
        long from = rename.getFrom().getBase();
        long to = rename.getTo().getBase();
        return directories
                .commitAll()
                .thenCompose(committed -> {
                    if (rename.getReplace() && !rename.getExchange()) {
                        holder.prepareToUnlink(to, rename.getTo().getPath());
                    }
                    return holder.change(by(user).setRename(rename));
                })
                .whenComplete((reply, thrown) -> {
                    if (from != to) {
                        behind.arrivedIn(to);
                        behind.arrivedIn(rename.getExchange() ? from : to);
                    }
                });
    }

    private CompletableFuture<Seen> setNow(User user, long inode, SetAttributes change) {
        return directories
                .commitIn(inode)
                .thenCompose(committed -> files.commit(inode))
                .thenCompose(committed -> holder.change(
                        by(user).setSetAttributes(change.toBuilder().setLocation(Locations.of(inode)))))
                .thenApply(reply -> lookups.seen(reply.getAttributes()));
    }

    private CompletableFuture<Found> add(long directory, ByteString name, MetadataRequest.Builder request) {
        return changeName(directory, name, request)
                .thenApply(reply -> lookups.found(directory, name, reply.getAttributes()));
    }

    private CompletableFuture<MetadataReply> changeName(
            long directory, ByteString name, MetadataRequest.Builder request) {
        Long unborn = directories.unborn(directory, name);
        CompletableFuture<Void> born = unborn == null ? Futures.done() : Futures.ended(files.born(unborn));
        return behind.changeNames(
                directory,
                () -> directories.adding(directory, name, () -> born.thenCompose(ended -> holder.change(request))));
    }

    private MetadataRequest.Builder by(User user) {
        return MetadataRequest.newBuilder().setOnBehalfOf(user).setWant(lookups.want());
    }
}
