package io.cairn.protocol.route;

import io.cairn.protocol.Defaults;
import io.cairn.protocol.wire.CreateFile;
import io.cairn.protocol.wire.Location;
import io.cairn.protocol.wire.MetadataRequestOrBuilder;

/**
 * The table of what each operation is about, which says where it is best decided.
 *
 * @param follow a symbolic link in the last place
 */
public record Route(Kind kind, Location location, boolean follow) {
    public enum Kind {
        /** Whichever shard is asked decides. The location only tells a client which to ask. */
        ANYWHERE,
        /** The shard of the path's last name. */
        NAME,
        /** So, or the shard of the inode that has the name. */
        EITHER,
        /** Only the shard of the inode, if there is one. */
        INODE
    }

    private static final Route ROOT = anywhere(Defaults.ROOT_INODE);

    public static Route of(MetadataRequestOrBuilder r) {
        return switch (r.getOperationCase()) {
            case STAT -> either(r.getStat().getLocation());
            case GET_POLICY -> either(r.getGetPolicy().getLocation());
            case LOOKUP ->
                name(Locations.of(r.getLookup().getDirectory(), r.getLookup().getName()));
            case PLAN_CREATE -> name(r.getPlanCreate().getCreate().getLocation());
            case CREATE_FILE ->
                r.getCreateFile().getIfExists() == CreateFile.IfExists.OPEN
                        ? inode(r.getCreateFile().getLocation(), true)
                        : name(r.getCreateFile().getLocation());
            case MAKE_DIRECTORY -> name(r.getMakeDirectory().getLocation());
            case MAKE_SYMLINK -> name(r.getMakeSymlink().getLocation());
            case MAKE_SPECIAL -> name(r.getMakeSpecial().getLocation());
            case MAKE_LINK -> name(r.getMakeLink().getLocation());
            case RENAME -> name(r.getRename().getFrom());
            case REMOVE -> name(r.getRemove().getLocation());
            case ASK_ROOM ->
                r.getAskRoom().getPath().isEmpty()
                        ? number(r.getAskRoom().getFile())
                        : name(Locations.of(
                                r.getAskRoom().getBase(), r.getAskRoom().getPath()));

            case OPEN -> inode(r.getOpen().getLocation(), true);
            case LIST -> inode(r.getList().getLocation(), true);
            case GET_XATTR -> inode(r.getGetXattr().getLocation(), true);
            case LIST_XATTRS -> inode(r.getListXattrs().getLocation(), true);
            case SET_XATTR -> inode(r.getSetXattr().getLocation(), true);
            case SET_ATTRIBUTES ->
                inode(r.getSetAttributes().getLocation(), r.getSetAttributes().getFollow());
            case SET_POLICY -> inode(r.getSetPolicy().getLocation(), true);
            case BEGIN_TRUNCATE -> inode(r.getBeginTruncate().getLocation(), true);
            case MAKE_SNAPSHOT -> inode(r.getMakeSnapshot().getSource(), true);
            case MOVE_DIRECTORY -> inode(Locations.fromRoot(r.getMoveDirectory().getPath()), true);
            case GET_USAGE -> inode(Locations.fromRoot(r.getGetUsage().getPath()), false);
            case GET_RELAYOUT -> inode(r.getGetRelayout(), true);
            case HURRY_RELAYOUT -> inode(r.getHurryRelayout(), true);

            case OWN_DIRECTORIES -> number(r.getOwnDirectories().getDirectory());
            case ACQUIRE -> number(r.getAcquire().getInode());
            case GRANT_OBJECTS -> number(r.getGrantObjects().getInode());
            case COMMIT_WRITES -> number(r.getCommitWrites().getInode());
            case UNSHARE -> number(r.getUnshare().getInode());
            case SURRENDER -> number(r.getSurrender().getInode());
            case ACCEPT_LOSS -> number(r.getAcceptLoss().getInode());
            case FINISH_TRUNCATE -> number(r.getFinishTruncate().getInode());
            case FINISH_RECOVERY -> number(r.getFinishRecovery().getInode());
            case SET_LOCK -> number(r.getSetLock().getInode());
            case TEST_LOCK -> number(r.getTestLock().getInode());

            case FIND_PATH -> anywhere(r.getFindPath().getInode());
            default -> ROOT;
        };
    }

    private static Route anywhere(long inode) {
        return new Route(Kind.ANYWHERE, Locations.of(inode), false);
    }

    private static Route name(Location location) {
        return new Route(Kind.NAME, location, false);
    }

    private static Route either(Location location) {
        return new Route(Kind.EITHER, location, false);
    }

    private static Route inode(Location location, boolean follow) {
        return new Route(Kind.INODE, location, follow);
    }

    private static Route number(long inode) {
        return inode(Locations.of(inode), false);
    }
}
