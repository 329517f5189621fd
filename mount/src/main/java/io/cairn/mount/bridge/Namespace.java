package io.cairn.mount.bridge;

import static io.cairn.mount.bridge.Types.user;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import io.cairn.client.inode.Found;
import io.cairn.client.inode.InodeTree;
import io.cairn.client.inode.Seen;
import io.cairn.mount.fuse.Call;
import io.cairn.mount.fuse.Errno;
import io.cairn.mount.fuse.Operation;
import io.cairn.mount.fuse.Reply;
import io.cairn.protocol.Limits;
import io.cairn.protocol.route.Locations;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Remove;
import io.cairn.protocol.wire.Rename;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Finds, makes, moves and removes names. */
final class Namespace {
    private final InodeTree tree;
    private final InodeCache inodes;
    private final NameCache names;
    private final Places places;

    Namespace(InodeTree tree, InodeCache inodes, NameCache names, Places places) {
        this.tree = tree;
        this.inodes = inodes;
        this.names = names;
        this.places = places;
    }

    CompletableFuture<Reply> lookup(Call call, ByteString name) {
        // The kernel allows longer names, and looks each one up before it makes it.
        if (name.size() > Limits.NAME_BYTES) {
            return Replies.refuse(Errno.ENAMETOOLONG);
        }
        long directory = call.node();
        return tree.lookup(directory, name).thenCompose(found -> {
            Seen seen = found.inode();
            if (seen == null || !places.note(directory, name, seen)) {
                return Replies.now(entry(directory, found));
            }
            // Without the directory's attributes, a call that starts over is sure to ask before it takes its locks.
            places.unsettle(call, seen.attributes().getInode());
            return inodes.invalidate(directory, false).thenCompose(_ -> lookup(call, name));
        });
    }

    /** The entry of a name, if the kernel may cache it and that takes no request. */
    Reply.@Nullable Entry cachedEntry(long directory, ByteString name) {
        Found found = tree.cachedLookup(directory, name);
        if (found == null || found.inode() == null) {
            return null;
        }
        places.note(directory, name, found.inode());
        return entry(directory, found);
    }

    CompletableFuture<Reply> makeDirectory(Call call, Operation.MakeDirectory make) {
        return made(call, make.name(), tree.makeDirectory(user(call), call.node(), make.name(), make.mode()));
    }

    CompletableFuture<Reply> makeSymlink(Call call, Operation.MakeSymlink make) {
        return made(call, make.name(), tree.makeSymlink(user(call), call.node(), make.name(), make.target()));
    }

    CompletableFuture<Reply> makeNode(Call call, Operation.MakeNode make) {
        Attributes.Type type = Types.fromKernel(make.type());
        return made(
                call,
                make.name(),
                tree.makeSpecial(user(call), call.node(), make.name(), type, make.mode(), make.device()));
    }

    CompletableFuture<Reply> link(Call call, Operation.Link link) {
        return made(call, link.name(), tree.link(user(call), link.existing(), call.node(), link.name()));
    }

    CompletableFuture<Reply> remove(Call call, Operation.Remove remove) {
        Remove.Expect expect = remove.directory() ? Remove.Expect.DIRECTORY : Remove.Expect.FILE;
        return Replies.done(tree.remove(user(call), call.node(), remove.name(), expect));
    }

    CompletableFuture<Reply> rename(Call call, Operation.Rename rename) {
        long from = call.node();
        long to = rename.newDirectory();
        Rename change = Rename.newBuilder()
                .setFrom(Locations.of(from, rename.name()))
                .setTo(Locations.of(to, rename.newName()))
                .setReplace(rename.replace())
                .setExchange(rename.exchange())
                .build();
        return Replies.done(tree.rename(user(call), change).thenCompose(_ -> {
            CompletableFuture<Void> forth = moved(from, to, rename.newName());
            return rename.exchange() ? CompletableFuture.allOf(forth, moved(to, from, rename.name())) : forth;
        }));
    }

    Reply.Entry newEntry(long directory, ByteString name, Found found) {
        Seen seen = requireNonNull(found.inode());
        places.note(directory, name, seen);
        return new Reply.Entry(inodes.uncacheable(seen), names.timeout(directory, found));
    }

    private CompletableFuture<Reply> made(Call call, ByteString name, CompletableFuture<Found> making) {
        return making.thenApply(found -> newEntry(call.node(), name, found));
    }

    private CompletableFuture<Void> moved(long from, long to, ByteString name) {
        Found found = tree.cachedLookup(to, name);
        if (found != null && found.inode() != null) {
            places.note(to, name, found.inode());
        }
        return names.moved(from, to, found != null && found.cached());
    }

    private Reply.Entry entry(long directory, Found found) {
        Seen seen = found.inode();
        return new Reply.Entry(seen == null ? null : inodes.cacheable(seen), names.timeout(directory, found));
    }
}
