package io.cairn.client.nio;

import io.cairn.client.FileStatus;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.GroupPrincipal;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.UserPrincipal;
import java.util.Set;

/** A status, in the words of {@code java.nio.file}. */
record PosixAttributes(FileStatus status) implements PosixFileAttributes {
    @Override
    public UserPrincipal owner() {
        return new Principals.User(status.uid());
    }

    @Override
    public GroupPrincipal group() {
        return new Principals.Group(status.gid());
    }

    @Override
    public Set<PosixFilePermission> permissions() {
        return Modes.permissionsOf(status.mode());
    }

    @Override
    public FileTime lastModifiedTime() {
        return FileTime.from(status.modified());
    }

    @Override
    public FileTime lastAccessTime() {
        return FileTime.from(status.accessed());
    }

    /** Cairn keeps none, and this is what the interface suggests then. */
    @Override
    public FileTime creationTime() {
        return lastModifiedTime();
    }

    @Override
    public boolean isRegularFile() {
        return status.isFile();
    }

    @Override
    public boolean isDirectory() {
        return status.isDirectory();
    }

    @Override
    public boolean isSymbolicLink() {
        return status.isSymbolicLink();
    }

    @Override
    public boolean isOther() {
        return status.isSpecial();
    }

    @Override
    public long size() {
        return status.size();
    }

    @Override
    public Object fileKey() {
        return status.inode();
    }
}
