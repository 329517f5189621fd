package io.cairn.system.model;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Calls the C library directly, because Java's own file API hides the errno and adds checks of its own. */
public final class Libc {
    private static final Linker LINKER = Linker.nativeLinker();
    private static final Map<String, MethodHandle> FUNCTIONS = new ConcurrentHashMap<>();
    private static final Map<Integer, String> ERRNOS = Map.ofEntries(
            Map.entry(1, "EPERM"),
            Map.entry(2, "ENOENT"),
            Map.entry(5, "EIO"),
            Map.entry(13, "EACCES"),
            Map.entry(16, "EBUSY"),
            Map.entry(17, "EEXIST"),
            Map.entry(20, "ENOTDIR"),
            Map.entry(21, "EISDIR"),
            Map.entry(22, "EINVAL"),
            Map.entry(36, "ENAMETOOLONG"),
            Map.entry(39, "ENOTEMPTY"),
            Map.entry(40, "ELOOP"));

    private Libc() {}

    /** Arguments are Integers, Longs, Strings or segments. The function returns -1 when it fails. */
    public static int call(String name, Object... arguments) throws Subject.Refusal {
        int result;
        int errno;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment state = arena.allocate(Linker.Option.captureStateLayout());
            List<Object> all = new ArrayList<>(List.of(state));
            for (Object argument : arguments) {
                all.add(argument instanceof String text ? arena.allocateFrom(text) : argument);
            }
            result = (int)
                    FUNCTIONS.computeIfAbsent(name, _ -> link(name, arguments)).invokeWithArguments(all);
            errno = state.get(JAVA_INT, 0);
        } catch (Throwable e) {
            throw new LinkageError(name, e);
        }
        if (result == -1) {
            throw new Subject.Refusal(ERRNOS.getOrDefault(errno, "errno " + errno));
        }
        return result;
    }

    private static MethodHandle link(String name, Object[] arguments) {
        MemoryLayout[] layouts = Arrays.stream(arguments)
                .map(argument ->
                        argument instanceof Integer ? JAVA_INT : argument instanceof Long ? JAVA_LONG : ADDRESS)
                .toArray(MemoryLayout[]::new);
        return LINKER.downcallHandle(
                LINKER.defaultLookup().findOrThrow(name),
                FunctionDescriptor.of(JAVA_INT, layouts),
                Linker.Option.captureCallState("errno"));
    }
}
