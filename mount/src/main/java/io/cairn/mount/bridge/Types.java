package io.cairn.mount.bridge;

import static io.cairn.protocol.wire.ErrorCode.E2BIG;

import io.cairn.mount.fuse.Call;
import io.cairn.mount.fuse.Errno;
import io.cairn.mount.fuse.FileType;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.User;

/** The kernel's words for Cairn's, and back. */
final class Types {
    private static final int SETUID = 04000;
    private static final int SETGID = 02000;
    private static final int GROUP_EXECUTE = 010;

    private Types() {}

    /** The mode that a file has after a write by somebody without privileges. */
    static int withoutSetuid(int mode) {
        return mode & ~((mode & GROUP_EXECUTE) == 0 ? SETUID : SETUID | SETGID);
    }

    static User user(Call call) {
        return User.newBuilder().setUid(call.uid()).setGid(call.gid()).build();
    }

    static FileType toKernel(Attributes.Type type) {
        return switch (type) {
            case FILE, UNRECOGNIZED -> FileType.FILE;
            case DIRECTORY -> FileType.DIRECTORY;
            case SYMLINK -> FileType.SYMLINK;
            case FIFO -> FileType.FIFO;
            case SOCKET -> FileType.SOCKET;
            case CHARACTER_DEVICE -> FileType.CHARACTER_DEVICE;
            case BLOCK_DEVICE -> FileType.BLOCK_DEVICE;
        };
    }

    static Attributes.Type fromKernel(FileType type) {
        return Attributes.Type.valueOf(type.name());
    }

    /** A refusal that POSIX names keeps its name. All else is EIO. */
    static Errno toKernel(ErrorCode code) {
        return switch (code) {
            case ENOENT -> Errno.ENOENT;
            case EEXIST -> Errno.EEXIST;
            case ENOTDIR -> Errno.ENOTDIR;
            case EISDIR -> Errno.EISDIR;
            case ENOTEMPTY -> Errno.ENOTEMPTY;
            case EACCES -> Errno.EACCES;
            case EPERM -> Errno.EPERM;
            case EINVAL -> Errno.EINVAL;
            case ENAMETOOLONG -> Errno.ENAMETOOLONG;
            case ELOOP -> Errno.ELOOP;
            case EBUSY -> Errno.EBUSY;
            case ENOSPC -> Errno.ENOSPC;
            case EDQUOT -> Errno.EDQUOT;
            case EFBIG -> Errno.EFBIG;
            case ESTALE -> Errno.ESTALE;
            case EBADF -> Errno.EBADF;
            case EAGAIN -> Errno.EAGAIN;
            case ENODATA -> Errno.ENODATA;
            case E2BIG -> Errno.E2BIG;
            case ERANGE -> Errno.ERANGE;
            case EOPNOTSUPP -> Errno.EOPNOTSUPP;
            case EINTR -> Errno.EINTR;
            case EROFS -> Errno.EROFS;
            default -> Errno.EIO;
        };
    }
}
