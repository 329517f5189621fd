package io.cairn.bench.driver;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;

/** The functions of {@code cephfs/libcephfs.h} that the workloads need. */
final class LibCephFs {
    private static final SymbolLookup LIBRARY = SymbolLookup.libraryLookup("libcephfs.so.2", Arena.global());

    static final MethodHandle CREATE = function("create", ADDRESS, ADDRESS);
    static final MethodHandle CONF_READ_FILE = function("conf_read_file", ADDRESS, ADDRESS);
    static final MethodHandle MOUNT = function("mount", ADDRESS, ADDRESS);
    static final MethodHandle UNMOUNT = function("unmount", ADDRESS);
    static final MethodHandle OPEN = function("open", ADDRESS, ADDRESS, JAVA_INT, JAVA_INT);
    static final MethodHandle CLOSE = function("close", ADDRESS, JAVA_INT);
    static final MethodHandle READ = function("read", ADDRESS, JAVA_INT, ADDRESS, JAVA_LONG, JAVA_LONG);
    static final MethodHandle WRITE = function("write", ADDRESS, JAVA_INT, ADDRESS, JAVA_LONG, JAVA_LONG);
    static final MethodHandle FSYNC = function("fsync", ADDRESS, JAVA_INT, JAVA_INT);
    static final MethodHandle STATX = function("statx", ADDRESS, ADDRESS, ADDRESS, JAVA_INT, JAVA_INT);
    static final MethodHandle MKDIR = function("mkdir", ADDRESS, ADDRESS, JAVA_INT);
    static final MethodHandle RENAME = function("rename", ADDRESS, ADDRESS, ADDRESS);
    static final MethodHandle UNLINK = function("unlink", ADDRESS, ADDRESS);
    static final MethodHandle OPENDIR = function("opendir", ADDRESS, ADDRESS, ADDRESS);
    static final MethodHandle CLOSEDIR = function("closedir", ADDRESS, ADDRESS);
    static final MethodHandle READDIRPLUS =
            function("readdirplus_r", ADDRESS, ADDRESS, ADDRESS, ADDRESS, JAVA_INT, JAVA_INT, ADDRESS);

    /** One call, which gives a negated errno if it fails. */
    interface Call {
        int run() throws Throwable;
    }

    private LibCephFs() {}

    static int check(String path, Call call) throws IOException {
        int result;
        try {
            result = call.run();
        } catch (Throwable e) {
            throw new IOException("libcephfs could not be called for " + path, e);
        }
        if (result < 0) {
            throw new IOException(path + ": libcephfs gave errno " + -result);
        }
        return result;
    }

    private static MethodHandle function(String name, MemoryLayout... arguments) {
        return Linker.nativeLinker()
                .downcallHandle(LIBRARY.findOrThrow("ceph_" + name), FunctionDescriptor.of(JAVA_INT, arguments));
    }
}
