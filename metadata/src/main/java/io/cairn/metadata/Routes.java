package io.cairn.metadata;

import com.google.protobuf.ByteString;
import io.cairn.protocol.wire.CreateFile;
import io.cairn.protocol.wire.Location;
import io.cairn.protocol.wire.MetadataRequest;

/**
 * The table of what each operation is about, which says where it is best decided.
 *
 * @param follow a symbolic link in the last place
 */
record Routes(Kind kind, Location location, boolean follow) {
    enum Kind {
        /** Whichever shard is asked decides. */
        ANYWHERE,
        /** The shard of the path's last name. */
        NAME,
        /** So, or the shard of the inode that has the name. */
        EITHER,
        /** Only the shard of the inode, if there is one. */
        INODE
    }

    private static final Routes ANYWHERE = new Routes(Kind.ANYWHERE, Location.getDefaultInstance(), false);

    static Routes of(MetadataRequest r) {
        return switch (r.getOperationCase()) {
            case STAT -> either(r.getStat().getLocation());
            case GET_POLICY -> either(r.getGetPolicy().getLocation());
            case LOOKUP -> name(at(r.getLookup().getDirectory(), r.getLookup().getName()));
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
                        : name(at(r.getAskRoom().getBase(), r.getAskRoom().getPath()));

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
            case MOVE_DIRECTORY -> inode(PathWalk.fromRoot(r.getMoveDirectory().getPath()), true);
            case GET_USAGE -> inode(PathWalk.fromRoot(r.getGetUsage().getPath()), false);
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
            default -> ANYWHERE;
        };
    }

    private static Routes name(Location location) {
        return new Routes(Kind.NAME, location, false);
    }

    private static Routes either(Location location) {
        return new Routes(Kind.EITHER, location, false);
    }

    private static Routes inode(Location location, boolean follow) {
        return new Routes(Kind.INODE, location, follow);
    }

    private static Routes number(long inode) {
        return inode(at(inode, ByteString.EMPTY), false);
    }

    private static Location at(long base, ByteString path) {
        return Location.newBuilder().setBase(base).setPath(path).build();
    }
}
