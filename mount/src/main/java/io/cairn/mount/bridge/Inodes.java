package io.cairn.mount.bridge;

import io.cairn.client.inode.InodeTree;
import io.cairn.client.inode.Seen;
import io.cairn.mount.fuse.Call;
import io.cairn.mount.fuse.Operation;
import io.cairn.mount.fuse.Operation.Time;
import io.cairn.mount.fuse.Reply;
import io.cairn.protocol.wire.SetAttributes;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;

/** Reads and changes attributes. */
final class Inodes {
    private final InodeTree tree;
    private final InodeCache cache;
    private final OpenFiles files;

    Inodes(InodeTree tree, InodeCache cache, OpenFiles files) {
        this.tree = tree;
        this.cache = cache;
        this.files = files;
    }

    CompletableFuture<Reply> get(long inode, boolean beforeRead) {
        return tree.attributes(inode).thenApply(seen -> beforeRead ? cache.beforeRead(seen) : cache.cacheable(seen));
    }

    CompletableFuture<Reply> readLink(long inode) {
        return tree.attributes(inode)
                .thenApply(seen -> new Reply.Bytes(seen.attributes().getTarget()));
    }

    CompletableFuture<Reply> set(Call call, Operation.SetAttributes set) {
        SetAttributes change = change(set);
        CompletableFuture<Seen> changed;
        if (set.size().isEmpty()) {
            changed = apply(call, change);
        } else {
            changed = truncate(call.node(), set.handle(), set.size().getAsLong());
            if (!change.equals(SetAttributes.getDefaultInstance())) {
                changed = changed.thenCompose(_ -> apply(call, change));
            }
        }
        return changed.thenApply(cache::uncacheable);
    }

    /** An open file that has lost its writes or its locks may no more truncate than write. */
    private CompletableFuture<Seen> truncate(long inode, OptionalLong handle, long size) {
        return handle.isEmpty()
                ? tree.truncate(inode, size)
                : files.get(handle.getAsLong()).handle().truncate(size).thenCompose(_ -> tree.attributes(inode));
    }

    private CompletableFuture<Seen> apply(Call call, SetAttributes change) {
        return tree.setAttributes(Types.user(call), call.node(), change);
    }

    private static SetAttributes change(Operation.SetAttributes set) {
        SetAttributes.Builder change = SetAttributes.newBuilder();
        set.mode().ifPresent(change::setMode);
        set.uid().ifPresent(change::setUid);
        set.gid().ifPresent(change::setGid);
        setTime(set.atime(), () -> change.setAtimeNow(true), change::setAtime);
        setTime(set.mtime(), () -> change.setMtimeNow(true), change::setMtime);
        return change.build();
    }

    private static void setTime(Time time, Runnable toNow, LongConsumer to) {
        switch (time) {
            case Time.Unchanged _ -> {}
            case Time.Now _ -> toNow.run();
            case Time.At(long nanos) -> to.accept(nanos);
        }
    }
}
