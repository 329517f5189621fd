package io.cairn.mount.fuse;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Locale;

/**
 * Calls into the C library. Both x86-64 and aarch64 pass the first six integers and pointers in registers, where a
 * function ignores those that it does not take, so one linked signature serves every function.
 */
final class Libc {
    private static final int ARGUMENTS = 6;
    private static final Linker LINKER = Linker.nativeLinker();
    private static final MethodHandle CALL = LINKER.downcallHandle(
            FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
            Linker.Option.captureCallState("errno"));
    private static final ThreadLocal<MemorySegment> ERRNO =
            ThreadLocal.withInitial(() -> Arena.ofAuto().allocate(Linker.Option.captureStateLayout()));
    private static final MemorySegment READV = function("readv");
    private static final MemorySegment WRITEV = function("writev");

    private Libc() {}

    /** Gives a count of bytes, or minus the error's number. */
    static int readv(int descriptor, MemorySegment vectors, int count) {
        return invoke(READV, descriptor, vectors.address(), count, 0, 0, 0);
    }

    /** Gives a count of bytes, or minus the error's number. */
    static int writev(int descriptor, MemorySegment vectors, int count) {
        return invoke(WRITEV, descriptor, vectors.address(), count, 0, 0, 0);
    }

    /**
     * Calls a function that returns -1 when it fails, again if a signal interrupts it.
     *
     * @param attempt how the error's message starts
     * @param arguments numbers, strings and native segments
     */
    static int call(String attempt, String function, Object... arguments) throws SystemError {
        try (Arena arena = Arena.ofConfined()) {
            long[] words = new long[ARGUMENTS];
            for (int i = 0; i < arguments.length; i++) {
                words[i] = switch (arguments[i]) {
                    case String text -> arena.allocateFrom(text).address();
                    case MemorySegment memory -> memory.address();
                    default -> ((Number) arguments[i]).longValue();
                };
            }
            int result;
            do {
                result = invoke(function(function), words[0], words[1], words[2], words[3], words[4], words[5]);
            } while (result == -Errno.EINTR.number);
            if (result < 0) {
                throw new SystemError(attempt, -result);
            }
            return result;
        }
    }

    /** Gives 0 if the path exists, or minus the error's number. */
    static int access(byte[] path) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment text = arena.allocate(path.length + 1L).copyFrom(MemorySegment.ofArray(path));
            return invoke(function("access"), text.address(), 0, 0, 0, 0, 0);
        }
    }

    static void close(int descriptor) {
        invoke(function("close"), descriptor, 0, 0, 0, 0, 0);
    }

    static String describe(int errno) {
        MethodHandle strerror = LINKER.downcallHandle(function("strerror"), FunctionDescriptor.of(ADDRESS, JAVA_INT));
        try {
            MemorySegment text = (MemorySegment) strerror.invokeExact(errno);
            return text.reinterpret(Integer.MAX_VALUE).getString(0).toLowerCase(Locale.ROOT);
        } catch (Throwable wrongSignature) {
            throw new IllegalStateException(wrongSignature);
        }
    }

    private static MemorySegment function(String name) {
        return LINKER.defaultLookup().findOrThrow(name);
    }

    private static int invoke(MemorySegment function, long a, long b, long c, long d, long e, long f) {
        MemorySegment errno = ERRNO.get();
        try {
            int result = (int) CALL.invokeExact(function, errno, a, b, c, d, e, f);
            return result == -1 ? -errno.get(JAVA_INT, 0) : result;
        } catch (Throwable wrongSignature) {
            throw new IllegalStateException(wrongSignature);
        }
    }
}
