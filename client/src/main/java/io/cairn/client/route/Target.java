package io.cairn.client.route;

import static io.cairn.protocol.Defaults.ROOT_INODE;

import com.google.protobuf.ByteString;
import io.cairn.protocol.wire.CreateFile;
import io.cairn.protocol.wire.Location;
import io.cairn.protocol.wire.MetadataRequestOrBuilder;

/**
 * What decides where a request belongs: its main path, which is empty for an inode's number.
 *
 * @param isName whether it is for the shard that has the path's last name, not for that of the inode it leads to
 */
public record Target(long base, ByteString path, boolean isName) {
    public static Target of(MetadataRequestOrBuilder request) {
        return switch (request.getOperationCase()) {
            case OPEN -> inode(request.getOpen().getLocation());
            case LIST -> inode(request.getList().getLocation());
            case SET_ATTRIBUTES -> inode(request.getSetAttributes().getLocation());
            case GET_XATTR -> inode(request.getGetXattr().getLocation());
            case LIST_XATTRS -> inode(request.getListXattrs().getLocation());
            case SET_XATTR -> inode(request.getSetXattr().getLocation());
            case SET_POLICY -> inode(request.getSetPolicy().getLocation());
            case BEGIN_TRUNCATE -> inode(request.getBeginTruncate().getLocation());
            case GET_RELAYOUT -> inode(request.getGetRelayout());
            case HURRY_RELAYOUT -> inode(request.getHurryRelayout());
            case MAKE_SNAPSHOT -> inode(request.getMakeSnapshot().getSource());
            case MOVE_DIRECTORY ->
                new Target(ROOT_INODE, request.getMoveDirectory().getPath(), false);
            case GET_USAGE -> new Target(ROOT_INODE, request.getGetUsage().getPath(), false);

            case STAT -> name(request.getStat().getLocation());
            case GET_POLICY -> name(request.getGetPolicy().getLocation());
            case LOOKUP ->
                new Target(
                        request.getLookup().getDirectory(), request.getLookup().getName(), true);
            case PLAN_CREATE -> name(request.getPlanCreate().getCreate().getLocation());
            case CREATE_FILE -> created(request.getCreateFile());
            case MAKE_DIRECTORY -> name(request.getMakeDirectory().getLocation());
            case MAKE_SYMLINK -> name(request.getMakeSymlink().getLocation());
            case MAKE_SPECIAL -> name(request.getMakeSpecial().getLocation());
            case MAKE_LINK -> name(request.getMakeLink().getLocation());
            case RENAME -> name(request.getRename().getFrom());
            case REMOVE -> name(request.getRemove().getLocation());

            case ACQUIRE -> number(request.getAcquire().getInode());
            case OWN_DIRECTORIES -> number(request.getOwnDirectories().getDirectory());
            case COMMIT_WRITES -> number(request.getCommitWrites().getInode());
            case UNSHARE -> number(request.getUnshare().getInode());
            case SET_LOCK -> number(request.getSetLock().getInode());
            case TEST_LOCK -> number(request.getTestLock().getInode());
            case FINISH_TRUNCATE -> number(request.getFinishTruncate().getInode());
            case FINISH_RECOVERY -> number(request.getFinishRecovery().getInode());
            case FIND_PATH -> number(request.getFindPath().getInode());
            case ACCEPT_LOSS -> number(request.getAcceptLoss().getInode());
            default -> number(ROOT_INODE);
        };
    }

    /** The inode that the request names by its number, or 0. */
    public long subject() {
        return path.isEmpty() ? base : 0;
    }

    /** The inode that the path starts at. */
    long start() {
        return !path.isEmpty() && path.byteAt(0) == '/' ? ROOT_INODE : base;
    }

    /** Where the first so many bytes end, without their last slashes. */
    int trimmed(int end) {
        int trimmed = end;
        while (trimmed > 0 && path.byteAt(trimmed - 1) == '/') {
            trimmed--;
        }
        return trimmed;
    }

    /** Where the path ends without the name that ends here. */
    int parentOf(int end) {
        int start = end;
        while (start > 0 && path.byteAt(start - 1) != '/') {
            start--;
        }
        return trimmed(start);
    }

    /** The name that follows the first so many bytes, which is empty after the last. */
    ByteString nameAfter(int end) {
        int from = end;
        while (from < path.size() && path.byteAt(from) == '/') {
            from++;
        }
        int to = from;
        while (to < path.size() && path.byteAt(to) != '/') {
            to++;
        }
        return path.substring(from, to);
    }

    private static Target created(CreateFile create) {
        return create.getIfExists() == CreateFile.IfExists.OPEN
                ? inode(create.getLocation())
                : name(create.getLocation());
    }

    private static Target inode(Location location) {
        return new Target(location.getBase(), location.getPath(), false);
    }

    private static Target name(Location location) {
        return new Target(location.getBase(), location.getPath(), true);
    }

    private static Target number(long inode) {
        return new Target(inode, ByteString.EMPTY, false);
    }
}
