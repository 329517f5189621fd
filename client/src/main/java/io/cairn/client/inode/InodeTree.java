package io.cairn.client.inode;

import com.google.protobuf.ByteString;
import io.cairn.client.behind.Loss;
import io.cairn.client.behind.WriteBehind;
import io.cairn.client.capability.Holder;
import io.cairn.client.cluster.Backend;
import io.cairn.client.cluster.Futures;
import io.cairn.client.file.FileHandle;
import io.cairn.client.file.OpenFiles;
import io.cairn.protocol.route.Locations;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.GetXattr;
import io.cairn.protocol.wire.ListXattrs;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Remove;
import io.cairn.protocol.wire.Rename;
import io.cairn.protocol.wire.SetAttributes;
import io.cairn.protocol.wire.SetXattr;
import io.cairn.protocol.wire.User;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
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
    private final WriteBehind behind;
    private final Changing changing;

    public InodeTree(Backend backend, boolean staleOk, CacheListener listener) {
        this(backend, staleOk, listener, null);
    }

    /** An {@code onLoss} turns write-behind on, which takes a trusted credential, and hears of the changes that it loses. */
    public InodeTree(Backend backend, boolean staleOk, CacheListener listener, @Nullable Consumer<Loss> onLoss) {
        holder = new Holder(backend, listener::recalled);
        files = new OpenFiles(holder, staleOk ? OpenFiles.Caching.NOTHING : OpenFiles.Caching.EVERYTHING);
        behind = new WriteBehind(holder, files, listener::recalled, listener::deleted, onLoss);
        directories = new DirectoryClaims(holder, files, onLoss == null);
        lookups = new Lookups(holder, files, directories, behind, staleOk);
        opening = new Opening(holder, files, directories, lookups, behind);
        changing = new Changing(holder, files, directories, lookups, behind);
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
        return call(() -> changing.makeDirectory(user, directory, name, mode));
    }

    public CompletableFuture<Found> makeSymlink(User user, long directory, ByteString name, ByteString target) {
        return call(() -> changing.makeSymlink(user, directory, name, target));
    }

    /** Makes a pipe, a socket, a device or an empty file. */
    public CompletableFuture<Found> makeSpecial(
            User user, long directory, ByteString name, Attributes.Type type, int mode, int device) {
        return call(() -> changing.makeSpecial(user, directory, name, type, mode, device));
    }

    public CompletableFuture<Found> link(User user, long inode, long directory, ByteString name) {
        return call(() -> changing.link(user, inode, directory, name));
    }

    public CompletableFuture<?> remove(User user, long directory, ByteString name, Remove.Expect expect) {
        return call(() -> changing.remove(user, directory, name, expect));
    }

    /** Each location is a directory and one name. */
    public CompletableFuture<?> rename(User user, Rename rename) {
        return call(() -> changing.rename(user, rename));
    }

    public CompletableFuture<Seen> setAttributes(User user, long inode, SetAttributes change) {
        return call(() -> changing.setAttributes(user, inode, change));
    }

    public CompletableFuture<Seen> truncate(long inode, long size) {
        return call(() -> behind.change(inode, () -> files.truncate(inode, size))
                .thenCompose(truncated -> lookups.attributes(inode)));
    }

    /** Empty if the inode has none at all, which the kernel finds before each chown. A failure would cost a stack trace. */
    public CompletableFuture<Optional<ByteString>> getXattr(long inode, ByteString name) {
        GetXattr.Builder get =
                GetXattr.newBuilder().setLocation(Locations.of(inode)).setName(name);
        return call(() -> lookups.hasNoXattrs(inode)
                .thenCompose(none -> none
                        ? CompletableFuture.completedFuture(Optional.empty())
                        : lookups.ask(MetadataRequest.newBuilder().setGetXattr(get))
                                .thenApply(reply -> Optional.of(reply.getValues(0)))));
    }

    public CompletableFuture<List<ByteString>> listXattrs(long inode) {
        ListXattrs.Builder list = ListXattrs.newBuilder().setLocation(Locations.of(inode));
        return call(() -> lookups.hasNoXattrs(inode)
                .thenCompose(none -> none
                        ? CompletableFuture.completedFuture(List.of())
                        : lookups.ask(MetadataRequest.newBuilder().setListXattrs(list))
                                .thenApply(MetadataReply::getValuesList)));
    }

    public CompletableFuture<?> setXattr(long inode, SetXattr change) {
        return call(() -> changing.setXattr(inode, change));
    }

    /** For close(2): the handle's own flush, after all that is written behind, or nothing for a file that is queued. */
    public CompletableFuture<Void> flush(FileHandle file) {
        return call(() -> behind.flush(file));
    }

    /** Follows the last {@link #flush}. */
    public CompletableFuture<Void> close(FileHandle file) {
        return call(() -> behind.close(file));
    }

    /** As the other syncs, it also fails if changes that were written behind have been lost since the last. */
    public CompletableFuture<Void> sync(FileHandle file) {
        return call(() -> behind.sync(file));
    }

    public CompletableFuture<?> syncDirectory(long directory) {
        return call(() -> directories.commitIn(directory).thenCompose(committed -> behind.syncDirectory(directory)));
    }

    /** Fails if a buffered write cannot be made durable. */
    public CompletableFuture<?> syncAll() {
        return call(() -> behind.syncAll(files::settleAll));
    }

    private <T extends @Nullable Object> CompletableFuture<T> call(Supplier<CompletableFuture<T>> work) {
        return holder.backend().submit(work);
    }
}
