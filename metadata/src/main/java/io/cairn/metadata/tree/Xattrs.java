package io.cairn.metadata.tree;

import static io.cairn.protocol.wire.ErrorCode.E2BIG;
import static io.cairn.protocol.wire.ErrorCode.EEXIST;
import static io.cairn.protocol.wire.ErrorCode.EINVAL;
import static io.cairn.protocol.wire.ErrorCode.ENODATA;
import static io.cairn.protocol.wire.ErrorCode.ENOSPC;
import static io.cairn.protocol.wire.ErrorCode.EOPNOTSUPP;
import static io.cairn.protocol.wire.ErrorCode.EPERM;
import static io.cairn.protocol.wire.ErrorCode.ERANGE;

import com.google.protobuf.ByteString;
import io.cairn.metadata.access.Caller;
import io.cairn.metadata.access.Modes;
import io.cairn.metadata.access.PathWalk;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tree;
import io.cairn.metadata.stored.Xattr;
import io.cairn.protocol.wire.GetXattr;
import io.cairn.protocol.wire.ListXattrs;
import io.cairn.protocol.wire.SetXattr;
import java.util.ArrayList;
import java.util.List;

/** Extended attributes, with the namespaces and limits of xattr(7). */
public final class Xattrs {
    static final int MAX_NAME_BYTES = 255;
    static final int MAX_VALUE_BYTES = 64 << 10;

    /** Of an inode's names with a NUL after each, which is the most that listxattr(2) can return. */
    private static final int MAX_LIST_BYTES = 64 << 10;

    private static final int MAX_TOTAL_BYTES = 128 << 10;
    private static final ByteString CAPABILITY = ByteString.copyFromUtf8("security.capability");

    private enum Namespace {
        USER("user."),
        TRUSTED("trusted."),
        SECURITY("security.");

        private final String prefix;

        Namespace(String prefix) {
            this.prefix = prefix;
        }

        boolean has(ByteString name) {
            return name.startsWith(ByteString.copyFromUtf8(prefix));
        }
    }

    private final Tree tree;
    private final PathWalk paths;
    private final Caller caller;

    public Xattrs(Tree tree, PathWalk paths, Caller caller) {
        this.tree = tree;
        this.paths = paths;
        this.caller = caller;
    }

    /** What is left when an ordinary user writes to the file: as with setuid, its privileges go. */
    public static List<Xattr> withoutPrivileges(List<Xattr> xattrs) {
        return without(xattrs, CAPABILITY);
    }

    public ByteString get(GetXattr request) throws Refusal {
        Inode inode = paths.find(request.getLocation(), true);
        Namespace namespace = namespaceOf(request.getName());
        if (namespace == Namespace.USER && takesUserXattrs(inode)) {
            caller.requireAccess(inode, true, false);
        }
        for (Xattr xattr : tree.xattrs(inode)) {
            if (xattr.getName().equals(request.getName()) && isVisible(xattr)) {
                return xattr.getValue();
            }
        }
        throw Refusal.of(ENODATA);
    }

    public List<ByteString> list(ListXattrs request) throws Refusal {
        return tree.xattrs(paths.find(request.getLocation(), true)).stream()
                .filter(this::isVisible)
                .map(Xattr::getName)
                .toList();
    }

    public Inode set(TreeEditor editor, SetXattr request) throws Refusal {
        Inode inode = paths.find(request.getLocation(), true);
        Namespace namespace = namespaceOf(request.getName());
        if (request.getValue().size() > MAX_VALUE_BYTES) {
            throw Refusal.of(E2BIG, "an extended attribute has at most " + MAX_VALUE_BYTES + " bytes");
        }
        requireChange(inode, namespace);
        List<Xattr> before = tree.xattrs(inode);
        List<Xattr> after = new ArrayList<>(without(before, request.getName()));
        boolean existed = after.size() < before.size();
        if (existed && request.getMustNotExist()) {
            throw Refusal.of(EEXIST);
        }
        if (!existed && (request.getMustExist() || !request.hasValue())) {
            throw Refusal.of(ENODATA);
        }
        if (request.hasValue()) {
            after.add(Xattr.newBuilder()
                    .setName(request.getName())
                    .setValue(request.getValue())
                    .build());
            requireRoom(after);
        }
        Inode touched = inode.with(inode.attributes().toBuilder().setCtime(editor.now()));
        return editor.save(editor.withXattrs(touched, after));
    }

    private void requireChange(Inode inode, Namespace namespace) throws Refusal {
        inode.requireWritable();
        if (namespace != Namespace.USER) {
            caller.requireRoot();
            return;
        }
        if (!takesUserXattrs(inode)) {
            throw Refusal.of(EPERM, "only files and directories have user attributes");
        }
        if (inode.isDirectory() && Modes.has(inode.mode(), Modes.STICKY)) {
            caller.requireOwner(inode);
        }
        caller.requireAccess(inode, false, true);
    }

    private boolean isVisible(Xattr xattr) {
        return caller.seesTrustedXattrs() || !Namespace.TRUSTED.has(xattr.getName());
    }

    private static boolean takesUserXattrs(Inode inode) {
        return inode.isFile() || inode.isDirectory();
    }

    private static List<Xattr> without(List<Xattr> xattrs, ByteString name) {
        return xattrs.stream().filter(xattr -> !xattr.getName().equals(name)).toList();
    }

    private static void requireRoom(List<Xattr> xattrs) throws Refusal {
        int names =
                xattrs.stream().mapToInt(xattr -> xattr.getName().size() + 1).sum();
        int values = xattrs.stream().mapToInt(xattr -> xattr.getValue().size()).sum();
        if (names > MAX_LIST_BYTES || names + values > MAX_TOTAL_BYTES) {
            throw Refusal.of(ENOSPC, "a file's extended attributes have at most 128 KiB, and their names 64 KiB");
        }
    }

    private static Namespace namespaceOf(ByteString name) throws Refusal {
        if (name.isEmpty() || name.size() > MAX_NAME_BYTES) {
            throw Refusal.of(ERANGE, "an extended attribute's name has 1 to " + MAX_NAME_BYTES + " bytes");
        }
        for (Namespace namespace : Namespace.values()) {
            if (namespace.has(name)) {
                if (name.size() == namespace.prefix.length() || PathWalk.contains(name, (char) 0)) {
                    throw Refusal.of(EINVAL, "a name without NUL bytes must follow '" + namespace.prefix + "'");
                }
                return namespace;
            }
        }
        throw Refusal.of(EOPNOTSUPP, "the name must start with 'user.', 'trusted.' or 'security.'");
    }
}
