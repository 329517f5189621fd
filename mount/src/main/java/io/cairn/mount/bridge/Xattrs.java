package io.cairn.mount.bridge;

import com.google.protobuf.ByteString;
import io.cairn.client.inode.InodeTree;
import io.cairn.mount.fuse.Call;
import io.cairn.mount.fuse.Errno;
import io.cairn.mount.fuse.Operation;
import io.cairn.mount.fuse.Reply;
import io.cairn.protocol.wire.SetXattr;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Extended attributes. A few are not stored, and never listed: they control the mount. */
final class Xattrs {
    private static final String LAZY = "user.cairn.lazy";
    private static final String SYNCHRONIZE = "user.cairn.synchronize";
    private static final ByteString TRUSTED = ByteString.copyFromUtf8("trusted.");
    private static final ByteString END = ByteString.copyFromUtf8("\0");

    private final InodeTree tree;
    private final OpenFiles files;

    Xattrs(InodeTree tree, OpenFiles files) {
        this.tree = tree;
        this.files = files;
    }

    CompletableFuture<Reply> get(long inode, Operation.GetXattr get) {
        String name = get.name().toStringUtf8();
        if (!name.equals(Bridge.SYNC_ATTRIBUTE) && !isSupported(name)) {
            return Replies.refuse(Errno.EOPNOTSUPP);
        }
        int room = get.room();
        return switch (name) {
            case LAZY -> Replies.now(fit(number(files.isLazy(inode) ? 1 : 0), room));
            case SYNCHRONIZE -> files.synchronize(inode).thenApply(_ -> fit(ByteString.EMPTY, room));
            case Bridge.SYNC_ATTRIBUTE ->
                tree.syncAll().thenApply(_ -> fit(number(ProcessHandle.current().pid()), room));
            default ->
                tree.getXattr(inode, get.name())
                        .thenApply(
                                value -> value.isPresent() ? fit(value.get(), room) : new Reply.Failure(Errno.ENODATA));
        };
    }

    CompletableFuture<Reply> list(Call call, int room) {
        return tree.listXattrs(call.node()).thenApply(names -> {
            List<ByteString> shown = names.stream()
                    .filter(name -> call.uid() == 0 || !name.startsWith(TRUSTED))
                    .map(name -> name.concat(END))
                    .toList();
            return fit(ByteString.copyFrom(shown), room);
        });
    }

    CompletableFuture<Reply> set(long inode, Operation.SetXattr set) {
        return switch (set.name().toStringUtf8()) {
            case LAZY -> setLazy(inode, set.value().toStringUtf8().strip());
            case SYNCHRONIZE -> Replies.done(files.synchronize(inode));
            default ->
                store(
                        inode,
                        SetXattr.newBuilder()
                                .setName(set.name())
                                .setValue(set.value())
                                .setMustExist(set.mustExist())
                                .setMustNotExist(set.mustNotExist()));
        };
    }

    CompletableFuture<Reply> remove(long inode, ByteString name) {
        return name.toStringUtf8().equals(LAZY)
                ? setLazy(inode, "0")
                : store(inode, SetXattr.newBuilder().setName(name).setMustExist(true));
    }

    private CompletableFuture<Reply> setLazy(long inode, String value) {
        if (!value.equals("0") && !value.equals("1")) {
            return Replies.refuse(Errno.EINVAL);
        }
        files.setLazy(inode, value.equals("1"));
        return Replies.now(Reply.DONE);
    }

    private CompletableFuture<Reply> store(long inode, SetXattr.Builder change) {
        return isSupported(change.getName().toStringUtf8())
                ? Replies.done(tree.setXattr(inode, change.build()))
                : Replies.refuse(Errno.EOPNOTSUPP);
    }

    /** Access control lists and SELinux labels would not be enforced. Told so, ls(1) stops asking for each file's. */
    private static boolean isSupported(String name) {
        return name.startsWith("user.")
                || name.startsWith("trusted.")
                || (name.startsWith("security.") && !name.equals("security.selinux"));
    }

    private static Reply fit(ByteString value, int room) {
        if (room == 0) {
            return new Reply.Size(value.size());
        }
        return value.size() <= room ? new Reply.Bytes(value) : new Reply.Failure(Errno.ERANGE);
    }

    private static ByteString number(long value) {
        return ByteString.copyFromUtf8(Long.toString(value));
    }
}
