package io.cairn.client.inode;

import com.google.protobuf.ByteString;
import io.cairn.client.capability.Holder;
import io.cairn.client.cluster.Backend;
import io.cairn.client.cluster.Futures;
import io.cairn.client.file.FileHandle;
import io.cairn.client.file.OpenFiles;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.CreateFile;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.GetXattr;
import io.cairn.protocol.wire.ListXattrs;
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
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The file system by inode number. Any thread may call it, and no call blocks. Futures complete on the client's thread,
 * and a callback that is attached in time runs before any later recall is announced; {@link #execute} makes sure of that.
 */
public final class InodeTree {
    private final Holder holder;
    private final OpenFiles files;
    private final DirectoryClaims directories;
    private final Lookups lookups;
    private final Opening opening;

    public InodeTree(Backend backend, boolean staleOk, CacheListener listener) {
        holder = new Holder(backend, listener::recalled);
        files = new OpenFiles(holder, staleOk ? OpenFiles.Caching.NOTHING : OpenFiles.Caching.EVERYTHING);
        directories = new DirectoryClaims(holder, files);
        lookups = new Lookups(holder, files, directories, staleOk);
        opening = new Opening(holder, files, directories, lookups);
    }

    /** Runs a task on the client's thread. */
    public void execute(Runnable task) {
        Futures.background(call(() -> {
            task.run();
            return Futures.done();
        }));
    }

    public CompletableFuture<Found> lookup(long directory, ByteString name) {
        return call(() -> lookups.lookup(directory, name));
    }

    /** For the client's thread: what a lookup would give, or null if that takes a request. */
    public @Nullable Found cachedLookup(long directory, ByteString name) {
        return directories.unborn(directory, name) == null ? lookups.cached(directory, name) : null;
    }

    public CompletableFuture<Seen> attributes(long inode) {
        return call(() -> lookups.attributes(inode));
    }

    /** The page after a name, without "." and "..". */
    public CompletableFuture<Listed> list(long directory, ByteString after) {
        return call(() -> lookups.list(directory, after));
    }

    public CompletableFuture<FileHandle> open(long inode, boolean write, boolean lazy) {
        return call(() -> opening.open(inode, write, lazy));
    }

    /** Unless it is exclusive, this opens a file that another client has made meanwhile. */
    public CompletableFuture<Created> create(
            User user, long directory, ByteString name, int mode, boolean exclusive, boolean lazy) {
        return call(() -> opening.create(user, directory, name, mode, exclusive, lazy));
    }

    public CompletableFuture<Found> makeDirectory(User user, long directory, ByteString name, int mode) {
        return call(() -> {
            MakeDirectory.Builder make = MakeDirectory.newBuilder()
                    .setLocation(at(directory, name))
                    .setMode(mode)
                    .setWantBuffer(directories.hasRoom() && holder.isAdministrator());
            return changeName(directory, name, by(user).setMakeDirectory(make)).thenApply(reply -> {
                directories.granted(reply.getAttributes().getInode(), reply);
                return lookups.found(directory, name, reply.getAttributes());
            });
        });
    }

    public CompletableFuture<Found> makeSymlink(User user, long directory, ByteString name, ByteString target) {
        MakeSymlink.Builder make =
                MakeSymlink.newBuilder().setLocation(at(directory, name)).setTarget(target);
        return call(() -> add(directory, name, by(user).setMakeSymlink(make)));
    }

    /** Makes a pipe, a socket, a device or an empty file. */
    public CompletableFuture<Found> makeSpecial(
            User user, long directory, ByteString name, Attributes.Type type, int mode, int device) {
        Location location = at(directory, name);
        MetadataRequest.Builder request = type == Attributes.Type.FILE
                ? by(user).setCreateFile(
                                CreateFile.newBuilder().setLocation(location).setMode(mode))
                : by(user).setMakeSpecial(MakeSpecial.newBuilder()
                        .setLocation(location)
                        .setType(type)
                        .setMode(mode)
                        .setDevice(device));
        return call(() -> add(directory, name, request));
    }

    public CompletableFuture<Found> link(User user, long inode, long directory, ByteString name) {
        MakeLink.Builder make =
                MakeLink.newBuilder().setExisting(Lookups.at(inode)).setLocation(at(directory, name));
        return call(() -> files.born(inode).thenCompose(born -> add(directory, name, by(user).setMakeLink(make))));
    }

    public CompletableFuture<?> remove(User user, long directory, ByteString name, Remove.Expect expect) {
        Remove.Builder remove =
                Remove.newBuilder().setLocation(at(directory, name)).setExpect(expect);
        return call(() -> (expect == Remove.Expect.FILE ? Futures.done() : directories.commitAll())
                .thenCompose(committed -> {
                    holder.prepareToUnlink(directory, name);
                    return changeName(directory, name, by(user).setRemove(remove));
                }));
    }

    /** Each location is a directory and one name. */
    public CompletableFuture<?> rename(User user, Rename rename) {
        Location to = rename.getTo();
        return call(() -> directories.adding(to.getBase(), to.getPath(), () -> renameNow(user, rename)));
    }

    public CompletableFuture<Seen> setAttributes(User user, long inode, SetAttributes change) {
        return call(() -> files.changeUnborn(inode, user, change)
                ? lookups.attributes(inode)
                : directories
                        .commitIn(inode)
                        .thenCompose(committed -> files.commit(inode))
                        .thenCompose(committed -> holder.change(
                                by(user).setSetAttributes(change.toBuilder().setLocation(Lookups.at(inode)))))
                        .thenApply(reply -> lookups.seen(reply.getAttributes())));
    }

    public CompletableFuture<Seen> truncate(long inode, long size) {
        return call(() -> files.truncate(inode, size).thenCompose(truncated -> lookups.attributes(inode)));
    }

    public CompletableFuture<ByteString> getXattr(long inode, ByteString name) {
        GetXattr.Builder get =
                GetXattr.newBuilder().setLocation(Lookups.at(inode)).setName(name);
        return call(() -> lookups.hasNoXattrs(inode)
                .thenCompose(none -> none
                        ? Futures.failed(ErrorCode.ENODATA, "no such attribute")
                        : lookups.ask(MetadataRequest.newBuilder().setGetXattr(get))
                                .thenApply(reply -> reply.getValues(0))));
    }

    public CompletableFuture<List<ByteString>> listXattrs(long inode) {
        ListXattrs.Builder list = ListXattrs.newBuilder().setLocation(Lookups.at(inode));
        return call(() -> lookups.hasNoXattrs(inode)
                .thenCompose(none -> none
                        ? CompletableFuture.completedFuture(List.of())
                        : lookups.ask(MetadataRequest.newBuilder().setListXattrs(list))
                                .thenApply(MetadataReply::getValuesList)));
    }

    public CompletableFuture<?> setXattr(long inode, SetXattr change) {
        SetXattr.Builder set = change.toBuilder().setLocation(Lookups.at(inode));
        return call(() -> files.born(inode)
                .thenCompose(born -> holder.change(
                        MetadataRequest.newBuilder().setSetXattr(set).setWant(lookups.want()))));
    }

    public CompletableFuture<?> syncDirectory(long directory) {
        return call(() -> directories.commitIn(directory));
    }

    /** Fails if a buffered write cannot be made durable. */
    public CompletableFuture<?> syncAll() {
        return call(files::settleAll);
    }

    private CompletableFuture<MetadataReply> renameNow(User user, Rename rename) {
        return directories.commitAll().thenCompose(committed -> {
            if (rename.getReplace() && !rename.getExchange()) {
                holder.prepareToUnlink(rename.getTo().getBase(), rename.getTo().getPath());
            }
            return holder.change(by(user).setRename(rename));
        });
    }

    private CompletableFuture<Found> add(long directory, ByteString name, MetadataRequest.Builder request) {
        return changeName(directory, name, request)
                .thenApply(reply -> lookups.found(directory, name, reply.getAttributes()));
    }

    private CompletableFuture<MetadataReply> changeName(
            long directory, ByteString name, MetadataRequest.Builder request) {
        Long unborn = directories.unborn(directory, name);
        CompletableFuture<Void> born = unborn == null ? Futures.done() : Futures.ended(files.born(unborn));
        return directories.adding(directory, name, () -> born.thenCompose(ended -> holder.change(request)));
    }

    private MetadataRequest.Builder by(User user) {
        return MetadataRequest.newBuilder().setOnBehalfOf(user).setWant(lookups.want());
    }

    private static Location at(long directory, ByteString name) {
        return Location.newBuilder().setBase(directory).setPath(name).build();
    }

    private <T extends @Nullable Object> CompletableFuture<T> call(Supplier<CompletableFuture<T>> work) {
        return holder.backend().submit(work);
    }
}
