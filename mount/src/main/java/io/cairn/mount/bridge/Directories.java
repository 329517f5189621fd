package io.cairn.mount.bridge;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import io.cairn.client.inode.InodeTree;
import io.cairn.client.inode.Listed;
import io.cairn.mount.fuse.Call;
import io.cairn.mount.fuse.FileType;
import io.cairn.mount.fuse.Operation;
import io.cairn.mount.fuse.Reply;
import io.cairn.protocol.wire.Attributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Lists the directories that the kernel has open. */
final class Directories {
    private static final ByteString SELF = ByteString.copyFromUtf8(".");
    private static final ByteString PARENT = ByteString.copyFromUtf8("..");

    private final InodeTree tree;
    private final Namespace namespace;
    private final Places places;
    private final Map<Long, DirectoryStream> open = new HashMap<>();
    private long handles;

    Directories(InodeTree tree, Namespace namespace, Places places) {
        this.tree = tree;
        this.namespace = namespace;
        this.places = places;
    }

    CompletableFuture<Reply> open(Call call) {
        long handle = ++handles;
        long directory = call.node();
        open.put(handle, new DirectoryStream(after -> tree.list(directory, after)));
        call.ifUnheard(() -> open.remove(handle));
        return Replies.now(new Reply.Opened(handle, false, false));
    }

    CompletableFuture<Reply> read(long directory, Operation.ReadDirectory read) {
        DirectoryStream stream = requireNonNull(open.get(read.handle()));
        return stream.seek(read.cookie()).thenApply(first -> listing(directory, read, stream, first));
    }

    CompletableFuture<Reply> release(long handle) {
        open.remove(handle);
        return Replies.now(Reply.DONE);
    }

    private Reply listing(long directory, Operation.ReadDirectory read, DirectoryStream stream, int first) {
        List<Reply.Child> children = new ArrayList<>();
        if (read.cookie() == 0) {
            children.add(new Reply.Child(SELF, directory, FileType.DIRECTORY, 1, null));
        }
        if (read.cookie() < DirectoryStream.BEFORE_FIRST) {
            long parent = places.parentOf(directory);
            children.add(new Reply.Child(PARENT, parent, FileType.DIRECTORY, DirectoryStream.BEFORE_FIRST, null));
        }
        int room = read.room() - children.size() * Reply.Child.bytes(PARENT, read.plus());
        for (int index = first; index < stream.children().size(); index++) {
            Listed.Child child = stream.children().get(index);
            room -= Reply.Child.bytes(child.name(), read.plus());
            if (room < 0) {
                break;
            }
            // The page may be old by now, so what the kernel is to cache comes from the client's cache instead.
            Reply.Entry entry = read.plus() ? namespace.cachedEntry(directory, child.name()) : null;
            Attributes inode = requireNonNull(child.found().inode()).attributes();
            children.add(new Reply.Child(
                    child.name(), inode.getInode(), Types.toKernel(inode.getType()), stream.cookie(index), entry));
        }
        return new Reply.Listing(children, read.plus());
    }
}
