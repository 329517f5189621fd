package io.cairn.client.nio;

import io.cairn.client.FileStatus;
import java.io.IOException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.Path;
import java.util.Objects;

/** One walk along a path, which takes out its dots and, if asked, its symbolic links. */
final class RealPath {
    /** As on Linux. */
    private static final int MAX_LINKS = 40;

    private final boolean follow;
    private int links;

    RealPath(boolean follow) {
        this.follow = follow;
    }

    NioPath of(NioPath absolute) throws IOException {
        NioPath real = absolute.getFileSystem().getPath("/");
        for (Path name : absolute) {
            real = step(real, name);
        }
        return real;
    }

    private NioPath step(NioPath directory, Path name) throws IOException {
        if (name.toString().equals(".")) {
            return directory;
        }
        NioPath next = directory.resolve(name);
        if (name.toString().equals("..")) {
            boolean mustStay =
                    directory.endsWith(name) || directory.status(false).isSymbolicLink();
            return mustStay ? next : Objects.requireNonNullElse(directory.getParent(), directory);
        }
        FileStatus status = next.status(false);
        if (!follow || !status.isSymbolicLink()) {
            return next;
        }
        if (++links > MAX_LINKS) {
            throw new FileSystemLoopException(next.toString());
        }
        return of(directory.resolve(next.targetOf(status)));
    }
}
