package io.cairn.client.nio;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Cairn's errors as the exceptions that the local file system throws for the same errno. */
final class Failures {
    private Failures() {}

    static FileSystemException of(CairnException cause, Path path) {
        String file = path.toString();
        FileSystemException failure = switch (cause.code()) {
            case ENOENT -> new NoSuchFileException(file);
            case EEXIST -> new FileAlreadyExistsException(file);
            case EACCES -> new AccessDeniedException(file);
            case ENOTEMPTY -> new DirectoryNotEmptyException(file);
            default -> new FileSystemException(file, null, cause.getMessage());
        };
        failure.initCause(cause);
        return failure;
    }

    static boolean is(IOException failure, ErrorCode code) {
        return failure.getCause() instanceof CairnException cause && cause.code() == code;
    }
}
