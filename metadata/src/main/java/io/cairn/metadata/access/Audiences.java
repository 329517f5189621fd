package io.cairn.metadata.access;

import static io.cairn.protocol.auth.Audience.ADMINISTRATORS;
import static io.cairn.protocol.auth.Audience.NODES;
import static io.cairn.protocol.auth.Audience.USERS;
import static io.cairn.protocol.auth.Audience.WRITERS;

import io.cairn.protocol.auth.Audience;
import io.cairn.protocol.wire.Lock;
import io.cairn.protocol.wire.MetadataRequest;

/** Who may ask for each operation at all. What they may then do to an inode is for {@link Reach} and {@link Caller}. */
public final class Audiences {
    private Audiences() {}

    public static Audience of(MetadataRequest request) {
        return switch (request.getOperationCase()) {
            case STAT, LOOKUP, LIST, GET_XATTR, LIST_XATTRS, GET_POLICY, GET_USAGE, GET_RELAYOUT, TEST_LOCK -> USERS;
            case OPEN_SESSION, RENEW_SESSION, CLOSE_SESSION, RENEW_LEASE, SURRENDER, OPERATION_NOT_SET -> USERS;

            case OPEN -> request.getOpen().getWrite() ? WRITERS : USERS;
            case SCAN_TRASH -> request.getScanTrash().getPurge() ? WRITERS : USERS;
            case SET_LOCK -> request.getSetLock().getLock().getMode() == Lock.Mode.EXCLUSIVE ? WRITERS : USERS;

            case PLAN_CREATE, CREATE_FILE, MAKE_DIRECTORY, MAKE_SYMLINK, MAKE_SPECIAL, MAKE_LINK -> WRITERS;
            case MAKE_SNAPSHOT, RENAME, REMOVE, RESTORE_ITEM, RESTORE_ENTRIES -> WRITERS;
            case SET_ATTRIBUTES, SET_XATTR, SET_POLICY, HURRY_RELAYOUT, BEGIN_TRUNCATE, FINISH_TRUNCATE -> WRITERS;
            case RESERVE_CONTENT, RENEW_RESERVED, ABANDON_CONTENT, ASK_ROOM -> WRITERS;
            case ACQUIRE, GRANT_OBJECTS, COMMIT_WRITES, UNSHARE -> WRITERS;

            case OWN_DIRECTORIES, BATCH -> WRITERS;
            case SCAN_INODES, SCAN_LAYERS, FIND_PATH, ACCEPT_LOSS, MOVE_DIRECTORY -> ADMINISTRATORS;

            case GET_CHORES, FINISH_PURGE, FINISH_RECOVERY, FIND_RETIRED, FREE_SPACE -> NODES;
            case PEER, CONSULT -> NODES;
            case FIND_RELAYOUTS, BEGIN_RELAYOUT, SWAP_CONTENT, FAIL_RELAYOUT -> NODES;
        };
    }
}
