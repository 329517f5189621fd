package io.cairn.storage.store.disk;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;

/** The file calls that Java lacks. The constants are those of x86-64 and aarch64. */
final class Linux {
    private static final int O_RDWR = 2;
    private static final int O_DIRECT = "aarch64".equals(System.getProperty("os.arch")) ? 0x10000 : 0x4000;
    private static final int O_CLOEXEC = 0x80000;
    private static final int RWF_NOWAIT = 8;
    private static final int FALLOC_FL_KEEP_SIZE = 1;
    private static final int FALLOC_FL_PUNCH_HOLE = 2;
    private static final int SYNC_FILE_RANGE_WRITE = 2;
    private static final int POSIX_FADV_RANDOM = 1;
    private static final int POSIX_FADV_DONTNEED = 4;
    private static final int EINTR = 4;
    private static final int ENOSPC = 28;
    private static final int EOPNOTSUPP = 95;

    private static final Linker.Option ERRNO = Linker.Option.captureCallState("errno");
    private static final MemoryLayout CALL_STATE = Linker.Option.captureStateLayout();
    private static final long ERRNO_OFFSET = CALL_STATE.byteOffset(MemoryLayout.PathElement.groupElement("errno"));

    private static final MethodHandle OPEN =
            link("open", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT), ERRNO, Linker.Option.firstVariadicArg(2));
    private static final MethodHandle CLOSE = link("close", FunctionDescriptor.ofVoid(JAVA_INT));
    private static final MethodHandle PREADV2 =
            link("preadv2", FunctionDescriptor.of(JAVA_LONG, JAVA_INT, ADDRESS, JAVA_INT, JAVA_LONG, JAVA_INT));
    private static final MethodHandle PWRITE =
            link("pwrite", FunctionDescriptor.of(JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG, JAVA_LONG));
    private static final MethodHandle FALLOCATE =
            link("fallocate", FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG, JAVA_LONG), ERRNO);
    private static final MethodHandle SYNC_FILE_RANGE =
            link("sync_file_range", FunctionDescriptor.ofVoid(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_INT));

    private static final MethodHandle FADVISE =
            link("posix_fadvise", FunctionDescriptor.ofVoid(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_INT));

    private interface Call {
        long invoke(Arena arena) throws Throwable;
    }

    private Linux() {}

    static int open(Path path) throws IOException {
        int fd = openOrErrno(path, 0);
        if (fd < 0) {
            throw new IOException("cannot open " + path + ": errno " + -fd);
        }
        return fd;
    }

    static void close(int fd) {
        call(_ -> {
            CLOSE.invokeExact(fd);
            return 0;
        });
    }

    /**
     * Fills native memory from the page cache. False means that only a blocking read can tell: the bytes are cold or
     * missing, there was an error, or the file system cannot read without waiting.
     */
    static boolean readWithoutWaiting(int fd, long position, MemorySegment target) {
        long read = call(arena -> {
            MemorySegment vector = arena.allocateFrom(JAVA_LONG, target.address(), target.byteSize());
            return (long) PREADV2.invokeExact(fd, vector, 1, position, RWF_NOWAIT);
        });
        return read == target.byteSize();
    }

    /**
     * Writes native memory past the page cache. False means that an ordinary write must do it, and will report any
     * error: the file system or the buffer's alignment does not allow this.
     */
    static boolean writeUncached(Path path, long position, MemorySegment source) {
        int fd = openOrErrno(path, O_DIRECT);
        if (fd < 0) {
            return false;
        }
        long written = call(_ -> (long) PWRITE.invokeExact(fd, source, source.byteSize(), position));
        close(fd);
        return written == source.byteSize();
    }

    /** Starts writing all dirty pages of a file. An error shows at the sync that must follow. */
    static void startWriteback(int fd) {
        call(_ -> {
            SYNC_FILE_RANGE.invokeExact(fd, 0L, 0L, SYNC_FILE_RANGE_WRITE);
            return 0;
        });
    }

    /** Gives a range's space back. Where the file system cannot, the space returns when the file is removed. */
    static void punchHole(int fd, long position, long length) throws IOException {
        int mode = FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE;
        long errno;
        do {
            errno = -call(arena -> {
                MemorySegment state = arena.allocate(CALL_STATE);
                return orErrno((int) FALLOCATE.invokeExact(state, fd, mode, position, length), state);
            });
        } while (errno == EINTR);
        if (errno != 0 && errno != EOPNOTSUPP && errno != ENOSPC) {
            throw new IOException("cannot free space in a data file: errno " + errno);
        }
    }

    static void stopReadingAhead(int fd) {
        advise(fd, 0, 0, POSIX_FADV_RANDOM);
    }

    static void dropCached(int fd, long position, long length) {
        advise(fd, position, length, POSIX_FADV_DONTNEED);
    }

    private static int openOrErrno(Path path, int flags) {
        return (int) call(arena -> {
            MemorySegment state = arena.allocate(CALL_STATE);
            MemorySegment name = arena.allocateFrom(path.toString());
            return orErrno((int) OPEN.invokeExact(state, name, O_RDWR | O_CLOEXEC | flags), state);
        });
    }

    private static void advise(int fd, long position, long length, int advice) {
        call(_ -> {
            FADVISE.invokeExact(fd, position, length, advice);
            return 0;
        });
    }

    private static long orErrno(int result, MemorySegment state) {
        return result >= 0 ? result : -state.get(JAVA_INT, ERRNO_OFFSET);
    }

    private static long call(Call call) {
        try (Arena arena = Arena.ofConfined()) {
            return call.invoke(arena);
        } catch (Throwable e) {
            throw new IllegalStateException("a call into the C library failed", e);
        }
    }

    private static MethodHandle link(String name, FunctionDescriptor signature, Linker.Option... options) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), signature, options);
    }
}
