package io.cairn.mount.fuse;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The answer to an {@link Operation}. A time-out is how many nanoseconds the kernel may cache something for. */
public sealed interface Reply {
    Reply DONE = new Done();

    record Done() implements Reply {}

    record Failure(Errno errno) implements Reply {}

    /** The node is also the inode's number. Times are nanoseconds since 1970. */
    record Attributes(
            long node,
            FileType type,
            int mode,
            int links,
            int uid,
            int gid,
            int device,
            long size,
            long atime,
            long mtime,
            long ctime,
            long timeout)
            implements Reply {}

    /** A name, which is absent if it has no attributes. */
    record Entry(@Nullable Attributes attributes, long timeout) implements Reply {}

    /** Unless it is to keep them, the kernel drops the file's pages. */
    record Opened(long handle, boolean direct, boolean keepPages) implements Reply {}

    record Created(Entry entry, Opened opened) implements Reply {}

    /** What was read. The connection releases it. */
    record Data(ByteBuf bytes) implements Reply {}

    record Bytes(ByteString value) implements Reply {}

    /** How many bytes were written, or how many an extended attribute needs. */
    record Size(int bytes) implements Reply {}

    record Conflict(FileLock lock) implements Reply {}

    record Space(long totalBytes, long freeBytes) implements Reply {}

    /** An empty one ends the directory. */
    record Listing(List<Child> children, boolean plus) implements Reply {}

    /** An entry, in a listing that is {@code plus}, saves the kernel a lookup. */
    record Child(
            ByteString name,
            long node,
            FileType type,
            long cookie,
            @Nullable Entry entry) {
        /** The room that a child takes. */
        public static int bytes(ByteString name, boolean plus) {
            return (plus ? Encoder.ENTRY_BYTES : 0) + Encoder.DIRENT_BYTES + ((name.size() + 7) & ~7);
        }
    }
}
