package io.cairn.mount.fuse;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * What the kernel asks about the node of a {@link Call}. A name is in that node. A mode is the low 12 bits, with the
 * umask applied. A handle is one that a reply gave.
 */
public sealed interface Operation {
    record Lookup(ByteString name) implements Operation {}

    /** It comes with a file when the kernel checks its own caches for a read or a seek, and never for stat(2). */
    record GetAttributes(boolean withFile) implements Operation {}

    /** It has a handle if it comes from ftruncate(2). */
    record SetAttributes(
            OptionalLong handle,
            OptionalLong size,
            OptionalInt mode,
            OptionalInt uid,
            OptionalInt gid,
            Time atime,
            Time mtime)
            implements Operation {}

    sealed interface Time {
        record Unchanged() implements Time {}

        record Now() implements Time {}

        /** Since 1970. A time that is too far off for this is the nearest that fits. */
        record At(long nanos) implements Time {}
    }

    record ReadLink() implements Operation {}

    record MakeSymlink(ByteString name, ByteString target) implements Operation {}

    record MakeNode(ByteString name, FileType type, int mode, int device) implements Operation {}

    record MakeDirectory(ByteString name, int mode) implements Operation {}

    record Link(long existing, ByteString name) implements Operation {}

    record Remove(ByteString name, boolean directory) implements Operation {}

    record Rename(ByteString name, long newDirectory, ByteString newName, boolean replace, boolean exchange)
            implements Operation {}

    record Create(ByteString name, int mode, OpenFlags flags) implements Operation {}

    record Open(OpenFlags flags) implements Operation {}

    /** Unless it is direct, the bytes go into the kernel's page cache. */
    record Read(long handle, long position, int length, boolean direct) implements Operation {}

    /**
     * The receiver releases the data, which keeps a buffer of {@link Handshake#MAX_TRANSFER} bytes in use until then.
     * The write-back of a mapped page has no flags.
     */
    record Write(long handle, long position, ByteBuf data, OpenFlags flags, boolean clearsSetuid)
            implements Operation {}

    /** fallocate(2), where punching a hole and zeroing a range are both {@code zero}. */
    record Allocate(long handle, long position, long length, boolean zero, boolean keepSize) implements Operation {}

    /** Each close(2) waits for one. */
    record Flush(long handle, long lockOwner) implements Operation {}

    record Sync(long handle) implements Operation {}

    /** The last reference is gone. Nobody waits for this. */
    record Release(long handle) implements Operation {}

    record TestLock(long handle, long owner, FileLock lock) implements Operation {}

    record SetLock(long handle, long owner, FileLock lock, boolean flock, boolean waits) implements Operation {}

    record OpenDirectory() implements Operation {}

    /** The cookie is 0 or that of the entry before. The reply's entries must fit in {@code room} bytes. */
    record ReadDirectory(long handle, long cookie, int room, boolean plus) implements Operation {}

    record SyncDirectory() implements Operation {}

    record ReleaseDirectory(long handle) implements Operation {}

    /** With no room, only the size is wanted. */
    record GetXattr(ByteString name, int room) implements Operation {}

    record ListXattrs(int room) implements Operation {}

    record SetXattr(ByteString name, ByteString value, boolean mustExist, boolean mustNotExist) implements Operation {}

    record RemoveXattr(ByteString name) implements Operation {}

    record GetSpace() implements Operation {}

    record SyncAll() implements Operation {}
}
