package io.cairn.mount.bridge;

import static java.util.Objects.requireNonNull;

import io.cairn.client.cluster.Futures;
import io.cairn.client.file.FileHandle;
import io.cairn.client.inode.Created;
import io.cairn.client.inode.InodeTree;
import io.cairn.client.inode.Seen;
import io.cairn.mount.fuse.Call;
import io.cairn.mount.fuse.Errno;
import io.cairn.mount.fuse.Handshake;
import io.cairn.mount.fuse.OpenFlags;
import io.cairn.mount.fuse.Operation;
import io.cairn.mount.fuse.Reply;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.ErrorCode;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Opens and closes files, and chooses how the kernel is to do their I/O. */
final class OpenFiles {
    private final InodeTree tree;
    private final InodeCache cache;
    private final Namespace namespace;
    private final Failures failures;
    private final boolean lazyByDefault;
    private final Recent<Boolean> laziness = new Recent<>();
    private final Map<Long, OpenFile> open = new HashMap<>();
    private final Closings closings = new Closings();
    private long handles;
    private boolean mapsDirectFiles;

    OpenFiles(InodeTree tree, InodeCache cache, Namespace namespace, Failures failures, boolean lazyByDefault) {
        this.tree = tree;
        this.cache = cache;
        this.namespace = namespace;
        this.failures = failures;
        this.lazyByDefault = lazyByDefault;
    }

    void begin(Handshake kernel) {
        mapsDirectFiles = kernel.mapsDirectFiles();
    }

    OpenFile get(long handle) {
        return requireNonNull(open.get(handle));
    }

    CompletableFuture<Reply> open(Call call, OpenFlags flags) {
        long inode = call.node();
        return tree.open(inode, flags.writes(), isLazy(inode))
                .thenCompose(file -> orClose(file, () -> tree.attributes(inode))
                        .thenApply(seen -> register(call, file, flags, seen)));
    }

    CompletableFuture<Reply> create(Call call, Operation.Create create) {
        CompletableFuture<Reply> made = create(call, create, true).thenApply(file -> created(call, create, file));
        return create.flags().isExclusive()
                ? made
                : Futures.recover(
                        made,
                        ErrorCode.EEXIST,
                        () -> create(call, create, false).thenCompose(file -> adopt(call, create, file)));
    }

    /** Durable first, so that whoever gets the lock next finds the data. */
    CompletableFuture<Reply> flush(Operation.Flush flush) {
        OpenFile file = get(flush.handle());
        CompletableFuture<?> committed = commit(file);
        return Replies.done(CompletableFuture.allOf(committed, file.locks().closedBy(flush.lockOwner(), committed)));
    }

    /** Mapped pages may have been written since the last close. Nobody is left to hear of a failure but the log. */
    CompletableFuture<Reply> release(long handle) {
        OpenFile file = requireNonNull(open.remove(handle));
        long inode = file.handle().inode();
        cache.release(inode, file.inode());
        CompletableFuture<?> committed = commit(file);
        CompletableFuture<?> unlocked = file.locks().release(committed);
        CompletableFuture<?> closed = closings.over(inode).thenCompose(_ -> tree.close(file.handle()));
        failures.watch("close", inode, CompletableFuture.allOf(committed, unlocked, closed));
        return Replies.now(Reply.DONE);
    }

    boolean isLazy(long inode) {
        Boolean chosen = laziness.get(inode);
        return chosen == null ? lazyByDefault : chosen;
    }

    /** For the file's opens on this mount, now and later. */
    void setLazy(long inode, boolean lazy) {
        laziness.put(inode, lazy);
        open.values().stream()
                .map(OpenFile::handle)
                .filter(file -> file.inode() == inode)
                .forEach(file -> file.setLazy(lazy));
    }

    CompletableFuture<?> synchronize(long inode) {
        return tree.open(inode, false, true)
                .thenCompose(file -> always(file.synchronize(), file::close))
                .thenCompose(_ -> cache.recall(inode));
    }

    private CompletableFuture<Created> create(Call call, Operation.Create create, boolean exclusive) {
        return tree.create(Types.user(call), call.node(), create.name(), create.mode(), exclusive, lazyByDefault);
    }

    /**
     * Another client made the file after the kernel's lookup. The kernel takes it for new, so it neither truncates it
     * nor checks its permissions. Where those could matter, ESTALE makes the kernel start over.
     */
    private CompletableFuture<Reply> adopt(Call call, Operation.Create create, Created file) {
        Attributes inode = requireNonNull(file.found().inode()).attributes();
        if ((call.uid() != 0 && call.uid() != inode.getUid()) || (create.flags().truncates() && inode.getSize() > 0)) {
            return file.handle().close().thenCompose(_ -> Replies.refuse(Errno.ESTALE));
        }
        return Replies.now(created(call, create, file));
    }

    private Reply created(Call call, Operation.Create create, Created file) {
        Seen seen = requireNonNull(file.found().inode());
        Reply.Opened opened = register(call, file.handle(), create.flags(), seen);
        return new Reply.Created(namespace.newEntry(call.node(), create.name(), file.found()), opened);
    }

    private Reply.Opened register(Call call, FileHandle file, OpenFlags flags, Seen seen) {
        OpenInode inode = cache.open(file.inode());
        boolean direct = isDirect(flags, cache.observe(seen));
        long handle = ++handles;
        open.put(handle, new OpenFile(file, flags.writes(), direct, inode, new FileLocks(file, closings)));
        call.ifUnheard(() -> Futures.background(release(handle)));
        return new Reply.Opened(handle, direct, inode.mayKeepPages());
    }

    /**
     * Pages are only for readers that may cache, as the kernel splits a write through them at any page that it lacks.
     * But where a direct file cannot be mapped, whatever could be mapped has to use them.
     */
    private boolean isDirect(OpenFlags flags, boolean cached) {
        if (mapsDirectFiles) {
            return flags.writes() || !cached;
        }
        return !flags.reads() || (flags.writes() && flags.appends());
    }

    private CompletableFuture<?> commit(OpenFile file) {
        return file.writable() ? tree.flush(file.handle()) : Futures.done();
    }

    private static <T> CompletableFuture<T> orClose(FileHandle file, Supplier<CompletableFuture<T>> step) {
        CompletableFuture<T> result = step.get();
        return result.exceptionallyCompose(_ -> file.close().thenCompose(_ -> result));
    }

    /** Takes the second step however the first ends, and fails if either does. */
    private static CompletableFuture<?> always(CompletableFuture<?> first, Supplier<CompletableFuture<?>> second) {
        return Futures.ended(first).thenCompose(_ -> CompletableFuture.allOf(first, second.get()));
    }
}
