package io.cairn.mount.fuse;

import com.google.protobuf.ByteString;
import io.cairn.mount.fuse.Operation.Time;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Reads the structures of {@code linux/fuse.h} that follow a request's header, field by field in their order. */
final class Decoder {
    private static final int PERMISSIONS = 07777;
    private static final int GETATTR_FH = 1;
    private static final int READ_LOCKOWNER = 2;
    private static final int WRITE_KILL_SUIDGID = 4;
    private static final int LK_FLOCK = 1;
    private static final int RENAME_NOREPLACE = 1;
    private static final int RENAME_EXCHANGE = 2;
    private static final int XATTR_CREATE = 1;
    private static final int XATTR_REPLACE = 2;
    private static final int FALLOC_KEEP_SIZE = 1;
    private static final int FALLOC_PUNCH_HOLE = 2;
    private static final int FALLOC_ZERO_RANGE = 16;
    private static final int FATTR_MODE = 1;
    private static final int FATTR_UID = 1 << 1;
    private static final int FATTR_GID = 1 << 2;
    private static final int FATTR_SIZE = 1 << 3;
    private static final int FATTR_ATIME = 1 << 4;
    private static final int FATTR_MTIME = 1 << 5;
    private static final int FATTR_FH = 1 << 6;
    private static final int FATTR_ATIME_NOW = 1 << 7;
    private static final int FATTR_MTIME_NOW = 1 << 8;

    private final ByteBuffer in;
    private final LongUnaryOperator inodeOfNode;

    Decoder(ByteBuffer in, LongUnaryOperator inodeOfNode) {
        this.inodeOfNode = inodeOfNode;
        this.in = in;
    }

    /** Null for a request that has no operation. A write is not read here. */
    @Nullable
    Operation operation(int opcode) {
        return switch (opcode) {
            case Opcode.LOOKUP -> new Operation.Lookup(name());
            case Opcode.GETATTR -> new Operation.GetAttributes(has(in.getInt(), GETATTR_FH));
            case Opcode.SETATTR -> setAttributes();
            case Opcode.READLINK -> new Operation.ReadLink();
            case Opcode.SYMLINK -> new Operation.MakeSymlink(name(), name());
            case Opcode.MKNOD -> makeNode();
            case Opcode.MKDIR -> makeDirectory();
            case Opcode.UNLINK, Opcode.RMDIR -> new Operation.Remove(name(), opcode == Opcode.RMDIR);
            case Opcode.RENAME -> rename(in.getLong(), 0);
            case Opcode.RENAME2 -> rename(in.getLong(), paddedInt());
            case Opcode.LINK -> new Operation.Link(in.getLong(), name());
            case Opcode.CREATE -> create();
            case Opcode.OPEN -> new Operation.Open(new OpenFlags(in.getInt()));
            case Opcode.READ ->
                new Operation.Read(in.getLong(), in.getLong(), in.getInt(), has(in.getInt(), READ_LOCKOWNER));
            case Opcode.FALLOCATE -> allocate();
            case Opcode.FLUSH -> new Operation.Flush(in.getLong(), skip(8).getLong());
            case Opcode.FSYNC -> new Operation.Sync(in.getLong());
            case Opcode.RELEASE -> new Operation.Release(in.getLong());
            case Opcode.GETLK -> new Operation.TestLock(in.getLong(), in.getLong(), lock());
            case Opcode.SETLK, Opcode.SETLKW ->
                new Operation.SetLock(
                        in.getLong(), in.getLong(), lock(), has(in.getInt(), LK_FLOCK), opcode == Opcode.SETLKW);
            case Opcode.OPENDIR -> new Operation.OpenDirectory();
            case Opcode.READDIR, Opcode.READDIRPLUS ->
                new Operation.ReadDirectory(
                        in.getLong(),
                        in.getLong(),
                        Math.min(in.getInt(), Encoder.MAX_BODY_BYTES),
                        opcode == Opcode.READDIRPLUS);
            case Opcode.FSYNCDIR -> new Operation.SyncDirectory();
            case Opcode.RELEASEDIR -> new Operation.ReleaseDirectory(in.getLong());
            case Opcode.GETXATTR -> getXattr();
            case Opcode.LISTXATTR -> new Operation.ListXattrs(in.getInt());
            case Opcode.SETXATTR -> setXattr();
            case Opcode.REMOVEXATTR -> new Operation.RemoveXattr(name());
            case Opcode.STATFS -> new Operation.GetSpace();
            case Opcode.SYNCFS -> new Operation.SyncAll();
            default -> null;
        };
    }

    /** Takes a reference to the buffer that the data was received in. */
    Operation write(ByteBuf received) {
        long handle = in.getLong();
        long position = in.getLong();
        ByteBuf data = received.retainedSlice(0, in.getInt());
        boolean clearsSetuid = has(in.getInt(), WRITE_KILL_SUIDGID);
        return new Operation.Write(handle, position, data, new OpenFlags(skip(8).getInt()), clearsSetuid);
    }

    private Operation setAttributes() {
        int valid = paddedInt();
        long handle = in.getLong();
        long size = in.getLong();
        long atime = skip(8).getLong();
        long mtime = in.getLong();
        int atimeNanos = skip(8).getInt();
        int mtimeNanos = in.getInt();
        int mode = skip(4).getInt();
        int uid = skip(4).getInt();
        int gid = in.getInt();
        return new Operation.SetAttributes(
                has(valid, FATTR_FH) ? OptionalLong.of(handle) : OptionalLong.empty(),
                has(valid, FATTR_SIZE) ? OptionalLong.of(size) : OptionalLong.empty(),
                has(valid, FATTR_MODE) ? OptionalInt.of(mode & PERMISSIONS) : OptionalInt.empty(),
                has(valid, FATTR_UID) ? OptionalInt.of(uid) : OptionalInt.empty(),
                has(valid, FATTR_GID) ? OptionalInt.of(gid) : OptionalInt.empty(),
                time(has(valid, FATTR_ATIME), has(valid, FATTR_ATIME_NOW), atime, atimeNanos),
                time(has(valid, FATTR_MTIME), has(valid, FATTR_MTIME_NOW), mtime, mtimeNanos));
    }

    private static Time time(boolean set, boolean now, long seconds, int nanos) {
        if (!set) {
            return new Time.Unchanged();
        }
        return now ? new Time.Now() : new Time.At(TimeUnit.NANOSECONDS.convert(Duration.ofSeconds(seconds, nanos)));
    }

    private Operation makeNode() {
        int mode = in.getInt();
        int device = in.getInt();
        skip(8);
        return new Operation.MakeNode(name(), FileType.of(mode), mode & PERMISSIONS, device);
    }

    private Operation makeDirectory() {
        int mode = paddedInt();
        return new Operation.MakeDirectory(name(), mode & PERMISSIONS);
    }

    private @Nullable Operation rename(long newDirectory, int flags) {
        if (has(flags, ~(RENAME_NOREPLACE | RENAME_EXCHANGE))) {
            return null;
        }
        return new Operation.Rename(
                name(), inodeOfNode.applyAsLong(newDirectory), name(), flags == 0, has(flags, RENAME_EXCHANGE));
    }

    private Operation create() {
        OpenFlags flags = new OpenFlags(in.getInt());
        int mode = in.getInt();
        skip(8);
        return new Operation.Create(name(), mode & PERMISSIONS, flags);
    }

    private Operation allocate() {
        long handle = in.getLong();
        long position = in.getLong();
        long length = in.getLong();
        int mode = in.getInt();
        return new Operation.Allocate(
                handle,
                position,
                length,
                has(mode, FALLOC_PUNCH_HOLE | FALLOC_ZERO_RANGE),
                has(mode, FALLOC_KEEP_SIZE));
    }

    private FileLock lock() {
        long start = in.getLong();
        long last = in.getLong();
        return new FileLock(FileLock.Type.of(in.getInt()), start, last, in.getInt());
    }

    private Operation getXattr() {
        int room = paddedInt();
        return new Operation.GetXattr(name(), room);
    }

    private Operation setXattr() {
        int size = in.getInt();
        int flags = in.getInt();
        return new Operation.SetXattr(
                name(), ByteString.copyFrom(in, size), has(flags, XATTR_REPLACE), has(flags, XATTR_CREATE));
    }

    private ByteString name() {
        int length = 0;
        while (in.get(in.position() + length) != 0) {
            length++;
        }
        ByteString name = ByteString.copyFrom(in, length);
        skip(1);
        return name;
    }

    private int paddedInt() {
        int value = in.getInt();
        skip(4);
        return value;
    }

    private ByteBuffer skip(int bytes) {
        return in.position(in.position() + bytes);
    }

    private static boolean has(int flags, int any) {
        return (flags & any) != 0;
    }
}
