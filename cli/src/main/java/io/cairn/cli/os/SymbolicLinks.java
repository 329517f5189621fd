package io.cairn.cli.os;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.cairn.protocol.Limits;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.FileSystemException;
import java.nio.file.Path;

/** Local symbolic links with byte-exact targets. A {@link Path} would drop repeated and trailing slashes. */
public final class SymbolicLinks {
    private static final Linker.Option ERRNO = Linker.Option.captureCallState("errno");
    private static final MethodHandle READLINK =
            Libc.function("readlink", FunctionDescriptor.of(JAVA_LONG, ADDRESS, ADDRESS, JAVA_LONG), ERRNO);
    private static final MethodHandle SYMLINK =
            Libc.function("symlink", FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS), ERRNO);

    private SymbolicLinks() {}

    public static byte[] read(Path link) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment errno = arena.allocate(Linker.Option.captureStateLayout());
            MemorySegment target = arena.allocate(Limits.PATH_BYTES);
            MemorySegment path = Libc.string(arena, LocalPaths.bytesOf(link));
            long length = (long) Libc.call(READLINK, errno, path, target, target.byteSize());
            if (length < 0) {
                throw failure(link, errno);
            }
            return target.asSlice(0, length).toArray(JAVA_BYTE);
        }
    }

    public static Path create(Path link, byte[] target) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment errno = arena.allocate(Linker.Option.captureStateLayout());
            MemorySegment path = Libc.string(arena, LocalPaths.bytesOf(link));
            if ((int) Libc.call(SYMLINK, errno, Libc.string(arena, target), path) < 0) {
                throw failure(link, errno);
            }
            return link;
        }
    }

    private static IOException failure(Path link, MemorySegment errno) {
        MethodHandle strerror = Libc.function("strerror", FunctionDescriptor.of(ADDRESS, JAVA_INT));
        var reason = (MemorySegment) Libc.call(strerror, errno.get(JAVA_INT, 0));
        return new FileSystemException(link.toString(), null, Libc.stringAt(reason));
    }
}
