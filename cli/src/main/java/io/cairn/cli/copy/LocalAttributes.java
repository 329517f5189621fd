package io.cairn.cli.copy;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.cairn.client.FileStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.EnumSet;
import java.util.Set;

/** Gives local files the modes and times that Cairn has for them. */
final class LocalAttributes {
    private LocalAttributes() {}

    /** For creating a file; the umask applies. */
    static FileAttribute<?> permissions(int mode) {
        Set<PosixFilePermission> granted = EnumSet.noneOf(PosixFilePermission.class);
        int bit = 0400;
        for (PosixFilePermission permission : PosixFilePermission.values()) {
            if ((mode & bit) != 0) {
                granted.add(permission);
            }
            bit >>= 1;
        }
        return PosixFilePermissions.asFileAttribute(granted);
    }

    static void setMode(Path path, int mode) throws IOException {
        Files.setAttribute(path, "unix:mode", mode);
    }

    static void setTimes(Path path, FileStatus source) throws IOException {
        Files.getFileAttributeView(path, BasicFileAttributeView.class, NOFOLLOW_LINKS)
                .setTimes(FileTime.from(source.modified()), FileTime.from(source.accessed()), null);
    }
}
