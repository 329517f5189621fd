package io.cairn.protocol.auth;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.Defaults;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Failure;
import io.cairn.protocol.wire.Identity;

/** Who may ask for an operation. Each service names one for each of its operations. */
public enum Audience {
    /** Any credential of the cluster. */
    USERS,
    /** Any that is not read-only. */
    WRITERS,
    /** Those that speak for other users, and so act as root wherever they reach. */
    TRUSTED,
    /** Nodes, and administrators whom nothing limits. */
    ADMINISTRATORS,
    NODES;

    public boolean includes(Identity caller) {
        return switch (this) {
            case USERS -> true;
            case WRITERS -> !caller.getReadOnly();
            case TRUSTED -> caller.getTrusted() || caller.getAdministrator() || caller.getNode();
            case ADMINISTRATORS ->
                caller.getNode() || (caller.getAdministrator() && !caller.getReadOnly() && !isConfined(caller));
            case NODES -> caller.getNode();
        };
    }

    public void require(Identity caller) throws CairnException {
        if (!includes(caller)) {
            throw new CairnException(refusal());
        }
    }

    /** What anybody else is told. */
    public Failure refusal() {
        String cause = switch (this) {
            case WRITERS -> "read-only file system (this credential may only read)";
            case NODES -> "operation not permitted (only the cluster's nodes may ask this)";
            case USERS, TRUSTED, ADMINISTRATORS -> "operation not permitted (only an administrator may ask this)";
        };
        return Failure.newBuilder()
                .setCode(this == WRITERS ? ErrorCode.EROFS : ErrorCode.EPERM)
                .setMessage(cause)
                .build();
    }

    /** The inode of the directory that a credential reaches. */
    public static long topOf(Identity caller) {
        return caller.getSubtreeInode() == 0 ? Defaults.ROOT_INODE : caller.getSubtreeInode();
    }

    public static boolean isConfined(Identity caller) {
        return topOf(caller) != Defaults.ROOT_INODE;
    }
}
