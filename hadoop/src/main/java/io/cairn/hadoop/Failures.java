package io.cairn.hadoop;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import java.io.FileNotFoundException;
import java.io.IOException;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.ParentNotDirectoryException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathIsNotEmptyDirectoryException;
import org.apache.hadoop.security.AccessControlException;

/** Cairn's errors as the exceptions that Hadoop's specification names. The others pass as they are. */
final class Failures {
    private Failures() {}

    static IOException ofReading(CairnException cause) {
        return switch (cause.code()) {
            case ENOENT, ENOTDIR, EISDIR -> notFound(cause);
            case EACCES, EPERM, EROFS -> new AccessControlException(cause.getMessage());
            default -> cause;
        };
    }

    static IOException ofChanging(CairnException cause, Path path) {
        return switch (cause.code()) {
            case EEXIST, EISDIR -> because(cause, new FileAlreadyExistsException(cause.getMessage()));
            case ENOTDIR -> because(cause, new ParentNotDirectoryException(cause.getMessage()));
            case ENOTEMPTY -> because(cause, new PathIsNotEmptyDirectoryException(path.toString()));
            default -> ofReading(cause);
        };
    }

    static IOException notFound(CairnException cause) {
        return because(cause, new FileNotFoundException(cause.getMessage()));
    }

    /** Whether the path leads nowhere. */
    static boolean isMissing(CairnException failure) {
        return failure.code() == ErrorCode.ENOENT || failure.code() == ErrorCode.ENOTDIR;
    }

    private static IOException because(CairnException cause, IOException failure) {
        failure.addSuppressed(cause);
        return failure;
    }
}
