package io.cairn.client;

import io.cairn.protocol.wire.Attributes;
import java.time.Instant;

/** The attributes of a file, directory, symbolic link or special file at one moment. */
public final class FileStatus {
    private final Attributes attributes;

    FileStatus(Attributes attributes) {
        this.attributes = attributes;
    }

    /** A number that no other file ever has, and that renaming keeps. Hard links share it. */
    public long inode() {
        return attributes.getInode();
    }

    public Attributes.Type type() {
        return attributes.getType();
    }

    public boolean isFile() {
        return attributes.getType() == Attributes.Type.FILE;
    }

    public boolean isDirectory() {
        return attributes.getType() == Attributes.Type.DIRECTORY;
    }

    public boolean isSymbolicLink() {
        return attributes.getType() == Attributes.Type.SYMLINK;
    }

    /** Whether it is a pipe, a socket or a device. Those have no content, and only a mount can open them. */
    public boolean isSpecial() {
        return !isFile() && !isDirectory() && !isSymbolicLink();
    }

    public boolean isDevice() {
        return type() == Attributes.Type.CHARACTER_DEVICE || type() == Attributes.Type.BLOCK_DEVICE;
    }

    /** Whether it is part of a read-only snapshot. */
    public boolean isReadOnly() {
        return attributes.getReadOnly();
    }

    /** A device's major number; 0 for anything else. */
    public int deviceMajor() {
        return (attributes.getDevice() >>> 8) & 0xfff;
    }

    /** A device's minor number; 0 for anything else. */
    public int deviceMinor() {
        return (attributes.getDevice() & 0xff) | ((attributes.getDevice() >>> 12) & 0xfff00);
    }

    /** In bytes, holes included. A directory's is 0. */
    public long size() {
        return attributes.getSize();
    }

    /** The permission bits, with setuid, setgid and sticky. */
    public int mode() {
        return attributes.getMode();
    }

    public int uid() {
        return attributes.getUid();
    }

    public int gid() {
        return attributes.getGid();
    }

    public int links() {
        return attributes.getLinks();
    }

    /** Reading does not change it. */
    public Instant accessed() {
        return Instant.EPOCH.plusNanos(attributes.getAtime());
    }

    public Instant modified() {
        return Instant.EPOCH.plusNanos(attributes.getMtime());
    }

    /** When the content or any attribute last changed. */
    public Instant changed() {
        return Instant.EPOCH.plusNanos(attributes.getCtime());
    }

    /** What a symbolic link points to, as text; empty for anything else. */
    public String target() {
        return attributes.getTarget().toStringUtf8();
    }

    /** What a symbolic link points to, byte for byte. */
    public byte[] targetBytes() {
        return attributes.getTarget().toByteArray();
    }

    @Override
    public String toString() {
        return "%s %o %d:%d, %d bytes, modified %s"
                .formatted(attributes.getType(), mode(), uid(), gid(), size(), modified());
    }
}
