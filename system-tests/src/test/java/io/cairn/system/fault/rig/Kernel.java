package io.cairn.system.fault.rig;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** The system calls and programs that the rig needs. */
final class Kernel {
    static final int SIGCONT = 18;
    static final int SIGSTOP = 19;

    private static final int CLONE_NEWNET = 0x40000000;

    private Kernel() {}

    /** Moves this thread, and the threads and processes that it starts from now on, to a new network namespace. */
    static void leaveNetwork() {
        call("unshare", CLONE_NEWNET);
    }

    static void signal(Process process, int signal) {
        call("kill", Math.toIntExact(process.pid()), signal);
    }

    /** Runs a program that must succeed, and gives its output. */
    static String run(Object... command) {
        List<String> words = Arrays.stream(command).map(Object::toString).toList();
        try {
            Process process =
                    new ProcessBuilder(words).redirectErrorStream(true).start();
            String output = process.inputReader().readAllAsString();
            if (process.waitFor() != 0) {
                throw new IllegalStateException(String.join(" ", words) + " failed: " + output);
            }
            return output.strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void call(String function, Integer... arguments) {
        Linker linker = Linker.nativeLinker();
        MemoryLayout[] types = Collections.nCopies(arguments.length, JAVA_INT).toArray(MemoryLayout[]::new);
        Object result;
        try {
            result = linker.downcallHandle(
                            linker.defaultLookup().findOrThrow(function), FunctionDescriptor.of(JAVA_INT, types))
                    .invokeWithArguments(List.of(arguments));
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
        if (!result.equals(0)) {
            throw new IllegalStateException(function + List.of(arguments) + " was refused");
        }
    }
}
